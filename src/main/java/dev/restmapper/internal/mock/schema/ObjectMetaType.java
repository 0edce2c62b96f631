package dev.restmapper.internal.mock.schema;

import dev.restmapper.internal.json.Json;

/** The fields of {@code metadata} and their types, which no CRD declares. */
public final class ObjectMetaType {
  public static final OpenApi SCHEMA =
      new OpenApi(
          Json.parseObject(
              """
              {"type": "object", "properties": {
                "name": {"type": "string"}, "generateName": {"type": "string"},
                "namespace": {"type": "string"}, "selfLink": {"type": "string"},
                "uid": {"type": "string"}, "resourceVersion": {"type": "string"},
                "generation": {"type": "integer"}, "creationTimestamp": {"type": "string"},
                "deletionTimestamp": {"type": "string"},
                "deletionGracePeriodSeconds": {"type": "integer"},
                "labels": {"type": "object", "additionalProperties": {"type": "string"}},
                "annotations": {"type": "object", "additionalProperties": {"type": "string"}},
                "finalizers": {"type": "array", "items": {"type": "string"}},
                "ownerReferences": {"type": "array", "items": {"type": "object"}},
                "managedFields": {"type": "array", "items": {"type": "object"}}}}
              """));

  private ObjectMetaType() {}
}
