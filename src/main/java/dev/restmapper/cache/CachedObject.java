package dev.restmapper.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsFirst;

import com.google.common.base.Throwables;
import dev.restmapper.internal.text.Text;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.ByteArrayInputStream;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One object in the cache. It is immutable, so all readers share it, and only {@link #as} parses.
 * Its name, labels and other metadata here are the server's, whatever a transform did to its JSON.
 * Two are equal if they have the same metadata and the same JSON.
 *
 * <p>If a transform or an index has failed for an object, only its metadata here can be read.
 */
public final class CachedObject {
  static final Comparator<CachedObject> BY_NAMESPACE_AND_NAME =
      comparing(CachedObject::namespace, nullsFirst(naturalOrder()))
          .thenComparing(CachedObject::name);

  /** What the cache looks objects up by. */
  record Metadata(
      GroupVersionKind gvk,
      @Nullable String namespace,
      String name,
      String uid,
      String resourceVersion,
      Map<String, String> labels,
      List<String> ownerUids) {}

  private final Metadata metadata;
  private final byte[] json;

  /** The JSON itself, or a digest of what it was before a transform. */
  private final byte[] origin;

  private final List<IndexKey> indexKeys;
  private final KubernetesSerialization serialization;

  /** Why the user's code failed for it. Its JSON is then as it was before that code. */
  private final @Nullable ReadFailure failure;

  CachedObject(
      Metadata metadata, byte[] json, byte[] origin, KubernetesSerialization serialization) {
    this(metadata, json, origin, List.of(), serialization, null);
  }

  private CachedObject(
      Metadata metadata,
      byte[] json,
      byte[] origin,
      List<IndexKey> indexKeys,
      KubernetesSerialization serialization,
      @Nullable ReadFailure failure) {
    this.metadata = metadata;
    this.json = json;
    this.origin = origin;
    this.indexKeys = indexKeys;
    this.serialization = serialization;
    this.failure = failure;
  }

  /** This object after the user's code has run for it. */
  CachedObject processed(byte[] newJson, List<IndexKey> keys) {
    return new CachedObject(metadata, newJson, origin, keys, serialization, null);
  }

  /** This object after the user's code has failed for it. */
  CachedObject failed(ReadFailure why, List<IndexKey> keys) {
    return new CachedObject(metadata, json, origin, keys, serialization, why);
  }

  /** An object that has turned unreadable keeps its keys, so that no lookup takes it for gone. */
  CachedObject succeeding(CachedObject old) {
    return failure == null
        ? this
        : failed(
            failure, Stream.concat(indexKeys.stream(), old.indexKeys.stream()).distinct().toList());
  }

  /** {@return its kind, and the version that it is in} */
  public GroupVersionKind gvk() {
    return metadata.gvk();
  }

  /** {@return its namespace, or null if it is cluster-scoped} */
  public @Nullable String namespace() {
    return metadata.namespace();
  }

  /** {@return its name} */
  public String name() {
    return metadata.name();
  }

  /** {@return its uid, or empty text if its API gives none} */
  public String uid() {
    return metadata.uid();
  }

  /** {@return its resource version, or empty text if its API gives none} */
  public String resourceVersion() {
    return metadata.resourceVersion();
  }

  /** {@return its labels, which cannot be changed} */
  public Map<String, String> labels() {
    return metadata.labels();
  }

  /** {@return the uids in its owner references, which cannot be changed} */
  public List<String> ownerUids() {
    return metadata.ownerUids();
  }

  /**
   * Returns its content.
   *
   * @return the server's JSON, without the fields that the cache was told to drop
   * @throws KubernetesClientException if a transform or an index has failed for it
   */
  public String json() {
    checkReadable();
    return new String(json, UTF_8);
  }

  /**
   * Parses a fresh copy, with the client's own serialization.
   *
   * @param <T> the type of the copy
   * @param type a model class, {@code GenericKubernetesResource} or {@code Map}
   * @return the copy, which the caller may change
   * @throws KubernetesClientException if the object does not fit the class, is past a limit of the
   *     parser, or has made a transform or an index fail
   */
  public <T> T as(Class<T> type) {
    checkReadable();
    try {
      return serialization.unmarshal(new ByteArrayInputStream(json), type);
    } catch (RuntimeException e) {
      throw unreadable(Throwables.getRootCause(e));
    }
  }

  void checkReadable() {
    if (failure != null) {
      throw unreadable(failure);
    }
  }

  private KubernetesClientException unreadable(Throwable why) {
    return new KubernetesClientException(
        "Cannot read " + Text.oneLine(this) + ": " + Text.oneLine(String.valueOf(why.getMessage())),
        why);
  }

  boolean hasFailed() {
    return failure != null;
  }

  /** The stored bytes, which must not be changed. */
  byte[] bytes() {
    return json;
  }

  /**
   * Whether the other adds nothing to this one. The server has sent the same for both, even if a
   * transform gave different results, and the other does not mend a failure.
   */
  boolean isRepeatedBy(CachedObject other) {
    return metadata.equals(other.metadata)
        && Arrays.equals(origin, other.origin)
        && (!hasFailed() || other.hasFailed());
  }

  /** Its keys in the user's own indexes. */
  List<IndexKey> indexKeys() {
    return indexKeys;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CachedObject that
        && metadata.equals(that.metadata)
        && Arrays.equals(json, that.json);
  }

  @Override
  public int hashCode() {
    return Objects.hash(namespace(), name(), resourceVersion());
  }

  /** Leaves the content out, because it may be a Secret's. */
  @Override
  public String toString() {
    return gvk().kind() + " " + (namespace() == null ? "" : namespace() + "/") + name();
  }
}
