package dev.restmapper.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.hash.Hashing;
import dev.restmapper.internal.watch.ServerObject;
import dev.restmapper.internal.wire.JsonSlice;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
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
  private static final Interner<String> SHARED = Interners.newWeakInterner();

  boolean runsUsersCode(KindSpec spec) {
    return transform != null || !spec.indexes().isEmpty();
  }

  List<CachedObject> freeze(List<ServerObject> objects, GroupVersionKind gvk, KindSpec spec) {
    List<byte[]> sent =
        objects.stream()
            .map(object -> StoredJson.of(object.json(), gvk, spec.metadataOnly(), keepBookkeeping))
            .toList();
    List<byte[]> stored = transform == null ? sent : transformAll(objects, sent, transform);
    List<GenericKubernetesResource> parsed = spec.indexes().isEmpty() ? null : parseAll(stored);
    List<CachedObject> frozen = new ArrayList<>();
    for (int i = 0; i < objects.size(); i++) {
      frozen.add(
          new CachedObject(
              metadata(objects.get(i), gvk),
              stored.get(i),
              transform == null
                  ? sent.get(i)
                  : Hashing.murmur3_128().hashBytes(sent.get(i)).asBytes(),
              parsed == null ? List.of() : indexKeys(objects.get(i), parsed.get(i), spec),
              serialization));
    }
    return frozen;
  }

  private List<byte[]> transformAll(
      List<ServerObject> objects,
      List<byte[]> sent,
      UnaryOperator<GenericKubernetesResource> function) {
    List<byte[]> results = new ArrayList<>();
    for (GenericKubernetesResource original : parseAll(sent)) {
      GenericKubernetesResource changed =
          runUsersCode(
              "the transform",
              objects.get(results.size()),
              () -> requireNonNull(function.apply(original), "the transform returned null"));
      results.add(serialization.asJson(changed).getBytes(UTF_8));
    }
    return results;
  }

  private static CachedObject.Metadata metadata(ServerObject object, GroupVersionKind gvk) {
    JsonSlice metadata = object.metadata();
    String namespace = metadata.get("namespace").text();
    Map<String, String> labels = new HashMap<>();
    for (JsonSlice.Member label : metadata.get("labels").members()) {
      labels.put(SHARED.intern(label.name()), SHARED.intern(label.value().text()));
    }
    List<String> owners =
        metadata.get("ownerReferences").elements().stream()
            .map(owner -> SHARED.intern(owner.get("uid").text()))
            .toList();
    return new CachedObject.Metadata(
        gvk,
        namespace.isEmpty() ? null : SHARED.intern(namespace),
        object.name(),
        metadata.get("uid").text(),
        object.resourceVersion(),
        Map.copyOf(labels),
        List.copyOf(owners));
  }

  private static List<IndexKey> indexKeys(
      ServerObject object, GenericKubernetesResource copy, KindSpec spec) {
    Set<IndexKey> found = new HashSet<>();
    spec.indexes()
        .forEach(
            (index, function) -> {
              List<String> keys =
                  runUsersCode("the index " + index, object, () -> function.apply(copy));
              // A function that reads an optional field easily gives null for "no key".
              for (String key : keys == null ? List.<String>of() : keys) {
                if (key != null) {
                  found.add(IndexKey.user(index, SHARED.intern(key)));
                }
              }
            });
    return List.copyOf(found);
  }

  /** Parses them as one array, because fabric8 allocates an 8 KiB buffer for each call. */
  private List<GenericKubernetesResource> parseAll(List<byte[]> objects) {
    ByteBuffer array =
        ByteBuffer.allocate(2 + objects.stream().mapToInt(json -> json.length + 1).sum());
    array.put((byte) '[');
    for (byte[] json : objects) {
      (array.position() > 1 ? array.put((byte) ',') : array).put(json);
    }
    array.put((byte) ']');
    return List.of(
        serialization.unmarshal(
            new ByteArrayInputStream(array.array(), 0, array.position()),
            GenericKubernetesResource[].class));
  }

  private static <T> T runUsersCode(String what, ServerObject object, Supplier<T> code) {
    try {
      return code.get();
    } catch (Throwable e) {
      throw new ReadFailure(what + " failed for " + object.name() + ": " + e, e);
    }
  }
}
