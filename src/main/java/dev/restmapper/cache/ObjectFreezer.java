package dev.restmapper.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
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
 * so never call it under a lock. A failure of those belongs to its object, and affects no other.
 * Text that many objects share is interned, and so is kept once.
 *
 * @param transform null for none, which spares the parsing
 */
record ObjectFreezer(
    KubernetesSerialization serialization,
    boolean keepManagedFields,
    @Nullable UnaryOperator<GenericKubernetesResource> transform) {
  private static final Interner<String> SHARED = Interners.newWeakInterner();

  boolean runsUsersCode(KindSpec spec) {
    return transform != null || !spec.indexes().isEmpty();
  }

  List<CachedObject> freeze(List<ServerObject> objects, GroupVersionKind gvk, KindSpec spec) {
    List<CachedObject> plain = objects.stream().map(object -> plain(object, gvk, spec)).toList();
    return runsUsersCode(spec) ? process(plain, spec) : plain;
  }

  private CachedObject plain(ServerObject object, GroupVersionKind gvk, KindSpec spec) {
    byte[] json = StoredJson.of(object.json(), gvk, spec.metadataOnly(), keepManagedFields);
    byte[] origin = transform == null ? json : Hashing.murmur3_128().hashBytes(json).asBytes();
    return new CachedObject(metadata(object, gvk), json, origin, serialization);
  }

  /** Runs the user's code for objects that have not had it, or for which it has failed. */
  List<CachedObject> process(List<CachedObject> objects, KindSpec spec) {
    try {
      List<byte[]> sent = objects.stream().map(CachedObject::bytes).toList();
      List<byte[]> stored = transform == null ? sent : transformAll(sent, transform);
      List<GenericKubernetesResource> parsed = spec.indexes().isEmpty() ? null : parseAll(stored);
      List<CachedObject> processed = new ArrayList<>();
      for (int i = 0; i < objects.size(); i++) {
        processed.add(
            parsed == null
                ? objects.get(i).processed(stored.get(i), List.of())
                : indexed(objects.get(i), stored.get(i), parsed.get(i), spec));
      }
      return processed;
    } catch (ReadFailure e) {
      return objects.size() == 1
          ? List.of(objects.get(0).failed(e, List.of()))
          : objects.stream().flatMap(one -> process(List.of(one), spec).stream()).toList();
    }
  }

  private List<byte[]> transformAll(
      List<byte[]> sent, UnaryOperator<GenericKubernetesResource> function) {
    List<byte[]> results = new ArrayList<>();
    for (GenericKubernetesResource original : parseAll(sent)) {
      String changed =
          attempt(
              "the transform",
              () ->
                  serialization.asJson(
                      requireNonNull(function.apply(original), "the transform returned null")));
      results.add(changed.getBytes(UTF_8));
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

  private static CachedObject indexed(
      CachedObject object, byte[] json, GenericKubernetesResource copy, KindSpec spec) {
    Set<IndexKey> found = new HashSet<>();
    ReadFailure failure = null;
    for (var index : spec.indexes().entrySet()) {
      try {
        found.addAll(
            attempt(
                "the index " + index.getKey(),
                () -> keys(index.getKey(), index.getValue().apply(copy))));
      } catch (ReadFailure e) {
        failure = e;
      }
    }
    return failure == null
        ? object.processed(json, List.copyOf(found))
        : object.failed(failure, List.copyOf(found));
  }

  /** A function that reads an optional field easily gives null for "no key". */
  private static List<IndexKey> keys(String index, @Nullable List<String> keys) {
    List<IndexKey> found = new ArrayList<>();
    for (String key : keys == null ? List.<String>of() : keys) {
      if (key != null) {
        found.add(IndexKey.user(index, SHARED.intern(key)));
      }
    }
    return found;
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
    var json = new ByteArrayInputStream(array.array(), 0, array.position());
    return List.of(
        attempt("parsing", () -> serialization.unmarshal(json, GenericKubernetesResource[].class)));
  }

  private static <T> T attempt(String what, Supplier<T> code) {
    try {
      return code.get();
    } catch (Throwable e) {
      throw new ReadFailure(what + " failed: " + Throwables.getRootCause(e), e);
    }
  }
}
