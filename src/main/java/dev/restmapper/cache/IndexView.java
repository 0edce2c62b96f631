package dev.restmapper.cache;

import static java.util.Objects.requireNonNull;

import dev.restmapper.mapping.GroupKind;
import io.fabric8.kubernetes.api.model.LabelSelector;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A view of a kind, through either complete or last-known reads. */
final class IndexView implements KindView {
  private final GroupKind kind;
  private final KindSpec spec;
  private final StoreReads reads;
  private final LastKnownReads lastKnown;

  IndexView(GroupKind kind, KindSpec spec, StoreReads reads, LastKnownReads lastKnown) {
    this.kind = kind;
    this.spec = spec;
    this.reads = reads;
    this.lastKnown = lastKnown;
  }

  @Override
  public List<CachedObject> list() {
    return reads.many(kind, null, objects -> objects.list(null));
  }

  @Override
  public List<CachedObject> list(String namespace) {
    return reads.many(kind, namespace, objects -> objects.list(namespace));
  }

  @Override
  public List<CachedObject> select(@Nullable String namespace, LabelSelector selector) {
    LabelMatcher matcher = new LabelMatcher(selector);
    return reads.many(kind, namespace, objects -> objects.select(namespace, matcher));
  }

  @Override
  public Optional<CachedObject> get(@Nullable String namespace, String name) {
    return reads.one(kind, namespace, name);
  }

  @Override
  public List<CachedObject> byIndex(String index, String key) {
    spec.checkIndex(kind, index);
    IndexKey wanted = IndexKey.user(index, requireNonNull(key, "key"));
    return reads.many(kind, null, objects -> objects.withKey(wanted));
  }

  @Override
  public KindView lastKnown() {
    return new IndexView(kind, spec, lastKnown, lastKnown);
  }
}
