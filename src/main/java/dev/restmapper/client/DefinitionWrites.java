package dev.restmapper.client;

import static com.google.common.base.Strings.nullToEmpty;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.manifest.DeclaredCrd;
import dev.restmapper.internal.wire.ApiPath;
import dev.restmapper.internal.wire.GroupVersion;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Map;

/** Reads the replies to writes of CRDs and APIServices. */
final class DefinitionWrites {
  private final KubernetesSerialization serialization;
  private final DynamicRestMapper mapper;

  DefinitionWrites(KubernetesSerialization serialization, DynamicRestMapper mapper) {
    this.serialization = serialization;
    this.mapper = mapper;
  }

  static boolean isOne(HttpRequest request, ApiPath path) {
    return (isCrd(path)
            || (path.group().equals("apiregistration.k8s.io")
                && path.resource().equals("apiservices")))
        && !request.method().equals("GET")
        && !nullToEmpty(request.uri().getRawQuery()).contains("dryRun=")
        && !isDryRunDelete(request);
  }

  private static boolean isDryRunDelete(HttpRequest request) {
    return request.method().equals("DELETE")
        && nullToEmpty(request.bodyString()).contains("\"dryRun\"");
  }

  private static boolean isCrd(ApiPath path) {
    return path.group().equals("apiextensions.k8s.io")
        && path.resource().equals("customresourcedefinitions");
  }

  /** Takes in a reply, and returns false if it is not a whole JSON object. */
  boolean accept(HttpRequest request, ApiPath path, String body) {
    Map<?, ?> reply;
    try {
      reply = body.startsWith("{") ? serialization.unmarshal(body, Map.class) : Map.of();
    } catch (RuntimeException incomplete) {
      return false;
    }
    boolean deleted = request.method().equals("DELETE");
    for (Object object : reply.get("items") instanceof List<?> items ? items : List.of(reply)) {
      if (object instanceof Map<?, ?> fields && !"Failure".equals(fields.get("status"))) {
        accept(fields, isCrd(path), deleted);
      }
    }
    return true;
  }

  private void accept(Map<?, ?> object, boolean crd, boolean deleted) {
    // A deletion can be answered with a Status, which has the name in its details.
    Object holder = object.containsKey("details") ? object.get("details") : object.get("metadata");
    if (holder instanceof Map<?, ?> fields
        && fields.get("name") instanceof String name
        && name.contains(".")) {
      // The name is plural.group for a CRD, and version.group for an APIService.
      String first = name.substring(0, name.indexOf('.'));
      String group = name.substring(name.indexOf('.') + 1);
      // What has no uid was not stored: it is a mock's scripted reply, and will never be listed.
      boolean coming =
          !deleted && fields.containsKey("uid") && !fields.containsKey("deletionTimestamp");
      if (crd && deleted) {
        mapper.invalidateDeleted(group, first);
      } else if (crd) {
        MapperInternals.of(mapper)
            .crdWritten(
                group, first, coming ? DeclaredCrd.of(object, serialization).served() : List.of());
      } else {
        MapperInternals.of(mapper).apiServiceWritten(new GroupVersion(group, first), coming);
      }
    }
  }
}
