package dev.restmapper.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import dev.restmapper.internal.watch.ServerObject;
import dev.restmapper.internal.wire.JsonSlice;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.ByteArrayInputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Makes the stored form of what the server sent. It runs the user's transform and index functions,
 * so never call it under a lock. Text that many objects share is interned, and so is kept once.
 *
 * @param transform null for none, which spares the parsing
 */
record ObjectFreezer(
    KubernetesSerialization serialization,
    boolean keepBookkeeping,
    @Nullable UnaryOperator<GenericKubernetesResource> transform) {

  CachedObject freeze(ServerObject object, GroupVersionKind gvk, KindSpec spec) {
    CachedObject.Metadata metadata = metadata(object, gvk);
    byte[] json = StoredJson.of(object.json(), gvk, spec.metadataOnly(), keepBookkeeping);
    byte[] origin = json;
    if (transform != null) {
      origin = Hashing.murmur3_128().hashBytes(json).asBytes();
      GenericKubernetesResource original = parse(json);
      GenericKubernetesResource changed =
          runUsersCode(
              "the transform",
              object,
              () -> requireNonNull(transform.apply(original), "the transform returned null"));
      json = serialization.asJson(changed).getBytes(UTF_8);
    }
    List<IndexKey> keys = spec.indexes().isEmpty() ? List.of() : indexKeys(object, json, spec);
    return new CachedObject(metadata, json, origin, keys, serialization);
  }

  private static CachedObject.Metadata metadata(ServerObject object, GroupVersionKind gvk) {
    JsonSlice metadata = object.metadata();
    String namespace = metadata.get("namespace").text();
    Map<String, String> labels = new HashMap<>();
    for (JsonSlice.Member label : metadata.get("labels").members()) {
      labels.put(label.name().intern(), label.value().text().intern());
    }
    List<String> owners =
        metadata.get("ownerReferences").elements().stream()
            .map(owner -> owner.get("uid").text().intern())
            .toList();
    return new CachedObject.Metadata(
        gvk,
        namespace.isEmpty() ? null : namespace.intern(),
        object.name(),
        metadata.get("uid").text(),
        object.resourceVersion(),
        Map.copyOf(labels),
        List.copyOf(owners));
  }

  private List<IndexKey> indexKeys(ServerObject object, byte[] json, KindSpec spec) {
    GenericKubernetesResource copy = parse(json);
    Set<IndexKey> found = new HashSet<>();
    spec.indexes()
        .forEach(
            (index, function) -> {
              List<String> keys =
                  runUsersCode("the index " + index, object, () -> function.apply(copy));
              // A function that reads an optional field easily gives null for "no key".
              for (String key : keys == null ? List.<String>of() : keys) {
                if (key != null) {
                  found.add(IndexKey.user(index, key.intern()));
                }
              }
            });
    return List.copyOf(found);
  }

  private GenericKubernetesResource parse(byte[] json) {
    return serialization.unmarshal(new ByteArrayInputStream(json), GenericKubernetesResource.class);
  }

  private static <T> T runUsersCode(String what, ServerObject object, Supplier<T> code) {
    try {
      return code.get();
    } catch (Throwable e) {
      throw new ReadFailure(what + " failed for " + object.name() + ": " + e, e);
    }
  }
}
