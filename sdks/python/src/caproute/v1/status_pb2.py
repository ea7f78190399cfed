# Generated from proto/ by "npm run generate". Do not edit.
from base64 import b64decode
from google.protobuf import descriptor_pool
from google.protobuf.internal import builder
from google.protobuf import any_pb2
DESCRIPTOR = descriptor_pool.Default().AddSerializedFile(b64decode("ChljYXByb3V0ZS9ycGMvc3RhdHVzLnByb3RvEgxjYXByb3V0ZS5ycGMaGWdvb2dsZS9wcm90b2J1Zi9hbnkucHJvdG8iZgoGU3RhdHVzEhIKBGNvZGUYASABKAVSBGNvZGUSGAoHbWVzc2FnZRgCIAEoCVIHbWVzc2FnZRIuCgdkZXRhaWxzGAMgAygLMhQuZ29vZ2xlLnByb3RvYnVmLkFueVIHZGV0YWlsc2IGcHJvdG8z"))
builder.BuildMessageAndEnumDescriptors(DESCRIPTOR, globals())
builder.BuildTopDescriptorsAndMessages(DESCRIPTOR, __name__, globals())
