/* Stand-in for the driver's two libraries: enough for a framework to count one T4, and no more. */
#include <string.h>

int nvmlInit_v2(void) { return 0; }
int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int *version) { *version = 13000; return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetName(char *name, int size, int device) { strncpy(name, "Stand-in T4", size); return 0; }
int cuDeviceGetPCIBusId(char *id, int size, int device) { strncpy(id, "0000:00:1E.0", size); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { *bytes = 16UL << 30; return 0; }

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };
  *value = attribute == CAPABILITY_MAJOR ? 7 : attribute == CAPABILITY_MINOR ? 5 : 1024;
  return 0;
}
