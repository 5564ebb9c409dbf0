# An everyday box: a spot T4, with the newest software that is known to work on it.
config:
  azure-native:location: eastus
  cloud: azure
  size: Standard_NC4as_T4_v3
  spot: true
