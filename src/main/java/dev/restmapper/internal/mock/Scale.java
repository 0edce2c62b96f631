package dev.restmapper.internal.mock;

import static com.google.common.base.Strings.emptyToNull;

import com.google.common.base.Splitter;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.LabelSelectors;
import java.util.List;

/** Converts between the objects of one type and their {@code scale} subresource. */
record Scale(ResourceType type) {
  JsonObject show(JsonObject object) {
    JsonObject scale = JsonObject.ofKind("autoscaling/v1", "Scale");
    for (String field : List.of("name", "namespace", "uid", "resourceVersion")) {
      scale = scale.withFieldOf(object, "metadata", field);
    }
    return scale
        .withAt(List.of("spec", "replicas"), object.number(replicasPath("spec")))
        .withAt(List.of("status", "replicas"), object.number(replicasPath("status")))
        .withAt(List.of("status", "selector"), emptyToNull(selector(object)));
  }

  JsonObject accept(JsonObject live, JsonObject scale) {
    return live.withAt(List.of(replicasPath("spec")), scale.number("spec", "replicas"));
  }

  private String selector(JsonObject object) {
    if (!type.builtIn()) {
      return object.text(declaredPath("labelSelectorPath"));
    }
    JsonObject selector = object.object("spec", "selector");
    // A ReplicationController's is a plain map.
    return LabelSelectors.textOf(
        type.group().isEmpty() ? JsonObject.EMPTY.with("matchLabels", selector) : selector);
  }

  private String[] replicasPath(String part) {
    return type.builtIn() ? new String[] {part, "replicas"} : declaredPath(part + "ReplicasPath");
  }

  private String[] declaredPath(String name) {
    String path = type.crdVersion().text("subresources", "scale", name);
    return Splitter.on('.').splitToStream(path.replaceFirst("^\\.", "")).toArray(String[]::new);
  }
}
