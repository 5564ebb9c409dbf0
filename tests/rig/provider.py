"""The gRPC side of a stand-in Pulumi provider. A subclass says what its resources do."""

import functools
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
from google.protobuf import empty_pb2, json_format, struct_pb2
from pulumi.runtime.proto import engine_pb2, engine_pb2_grpc, plugin_pb2, provider_pb2, provider_pb2_grpc, status_pb2

UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"


class Refused(Exception):
    """The real provider or cloud would fail this call."""


class PartlyMade(Refused):
    """The resource exists, though its creation has failed. The engine keeps it in the state, with the error."""

    def __init__(self, message, id, inputs, outputs):
        super().__init__(message)
        self._detail = provider_pb2.ErrorResourceInitFailed(
            id=id, properties=struct(outputs), reasons=[message], inputs=struct(inputs)
        )

    def as_metadata(self):
        """As rpcerror.WithDetails of Pulumi's Go SDK sends it."""
        status = status_pb2.Status(code=grpc.StatusCode.UNKNOWN.value[0], message=str(self))
        status.details.add().Pack(self._detail)
        return [("grpc-status-details-bin", status.SerializeToString())]


def plain(struct):
    def whole(value):
        if isinstance(value, dict):
            return {key: whole(item) for key, item in value.items() if not key.startswith("__")}
        if isinstance(value, list):
            return [whole(item) for item in value]
        return int(value) if isinstance(value, float) and value.is_integer() else value

    return whole(json_format.MessageToDict(struct))


def struct(values):
    return json_format.ParseDict(values, struct_pb2.Struct())


def kind_of(urn):
    return urn.split("::")[2].split("$")[-1].rpartition(":")[2]


def reports_errors(method):
    @functools.wraps(method)
    def call(self, request, context):
        try:
            return method(self, request, context)
        except self.errors as error:
            if isinstance(error, PartlyMade):
                context.set_trailing_metadata(error.as_metadata())
            context.abort(grpc.StatusCode.UNKNOWN, str(error))

    return call


class Provider(provider_pb2_grpc.ResourceProviderServicer):
    name = ""
    version = ""
    errors = (Refused,)
    #: By kind of resource, the inputs whose change replaces it.
    replaces = {}  # noqa: RUF012

    def __init__(self, engine_address=None):
        self.config = {}
        #: Gives the variables that `pulumi` is run with, from which a real plugin would take its credentials.
        self.environment = dict
        #: (operation, resource name) of each change, in order.
        self.changes = []
        #: Called with each of those before it is made, and after a create. It may raise Refused, or do worse.
        self.before = self.after = lambda operation, name: None
        #: The least time that a create takes, given the resource's kind and its inputs. See delays.py.
        self.create_seconds = lambda kind, inputs: 0
        self._engine = engine_address

    def serve(self):
        self._server = grpc.server(ThreadPoolExecutor(32), options=[("grpc.max_receive_message_length", -1)])
        provider_pb2_grpc.add_ResourceProviderServicer_to_server(self, self._server)
        self.port = self._server.add_insecure_port("127.0.0.1:0")
        self._server.start()
        return self._server

    def log(self, message, urn="", ephemeral=False):
        with grpc.insecure_channel(self._engine) as channel:
            request = engine_pb2.LogRequest(severity=engine_pb2.INFO, message=message, urn=urn, ephemeral=ephemeral)
            engine_pb2_grpc.EngineStub(channel).Log(request)

    def configure(self):
        """May raise Refused, after which the engine makes no call through this provider."""

    def create(self, urn, inputs):
        """Returns the id and the outputs."""
        raise NotImplementedError

    def read(self, urn, id, state):
        """Returns what has changed in the state, or None if the resource is gone."""
        return {}

    def update(self, urn, id, state, inputs):
        raise NotImplementedError

    def delete(self, urn, id, state):
        raise NotImplementedError

    def as_outputs(self, values):
        """For an input whose output has another shape."""
        return values

    def kept_in_preview(self, state, inputs):
        """The outputs that the preview of an update knows."""
        return state | inputs

    def invoke(self, token, arguments):
        raise Refused(f"the stand-in has no function {token}")

    def GetPluginInfo(self, request, context):
        return plugin_pb2.PluginInfo(version=self.version)

    def Attach(self, request, context):
        self._engine = request.address
        return empty_pb2.Empty()

    def Handshake(self, request, context):
        context.abort(grpc.StatusCode.UNIMPLEMENTED, "the engine has defaults for these")

    CheckConfig = DiffConfig = Handshake

    def Cancel(self, request, context):
        return empty_pb2.Empty()

    @reports_errors
    def Configure(self, request, context):
        self.config = plain(request.args)
        self.configure()
        self.log(f"The {self.name} provider is a stand-in from tests/rig.")
        return provider_pb2.ConfigureResponse(supportsPreview=True)

    def Check(self, request, context):
        return provider_pb2.CheckResponse(inputs=request.news)

    def Diff(self, request, context):
        old, new = plain(request.old_inputs), plain(request.news)
        changed = sorted(key for key in {*old, *new} if old.get(key) != new.get(key))
        return provider_pb2.DiffResponse(
            changes=provider_pb2.DiffResponse.DIFF_SOME if changed else provider_pb2.DiffResponse.DIFF_NONE,
            diffs=changed,
            replaces=[key for key in changed if key in self.replaces.get(kind_of(request.urn), ())],
        )

    @reports_errors
    def Create(self, request, context):
        if request.preview:
            return provider_pb2.CreateResponse(properties=struct(self.as_outputs(plain(request.properties))))
        self.before("create", request.name)
        self.changes.append(("create", request.name))
        inputs = plain(request.properties)
        due = time.monotonic() + self.create_seconds(kind_of(request.urn), inputs)
        id, outputs = self.create(request.urn, inputs)
        time.sleep(max(0, due - time.monotonic()))
        self.after("create", request.name)
        return provider_pb2.CreateResponse(id=id, properties=struct(self.as_outputs(inputs | outputs)))

    @reports_errors
    def Read(self, request, context):
        state, inputs = plain(request.properties), plain(request.inputs)
        drift = self.read(request.urn, request.id, state)
        if drift is None:
            return provider_pb2.ReadResponse()
        inputs |= {key: value for key, value in drift.items() if key in inputs}
        outputs = struct(self.as_outputs(state | drift))
        return provider_pb2.ReadResponse(id=request.id, properties=outputs, inputs=struct(inputs))

    @reports_errors
    def Update(self, request, context):
        state, inputs = plain(request.olds), plain(request.news)
        if request.preview:
            return provider_pb2.UpdateResponse(properties=struct(self.as_outputs(self.kept_in_preview(state, inputs))))
        self.before("update", request.name)
        self.changes.append(("update", request.name))
        outputs = self.update(request.urn, request.id, state, inputs) or {}
        return provider_pb2.UpdateResponse(properties=struct(self.as_outputs(state | inputs | outputs)))

    @reports_errors
    def Delete(self, request, context):
        self.before("delete", request.name)
        self.changes.append(("delete", request.name))
        self.delete(request.urn, request.id, plain(request.properties))
        return empty_pb2.Empty()

    @reports_errors
    def Invoke(self, request, context):
        return provider_pb2.InvokeResponse(**{"return": struct(self.invoke(request.tok, plain(request.args)))})
