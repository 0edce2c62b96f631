package dev.restmapper.cache;

import static com.google.common.base.Strings.nullToEmpty;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The objects of one kind, by name and by each {@link IndexKey}. The lists that it returns are
 * unmodifiable copies, in no order. A null namespace means all of them, except in {@link #get}.
 *
 * <p>One thread at a time may change it, and that thread may call any method. Others go through
 * {@link #read}, which writes no shared memory unless a change gets in its way. The maps are
 * concurrent so that such a read can do no worse than throw or be wrong, and be repeated.
 */
final class ObjectIndex {
  private final Map<String, Map<String, CachedObject>> byNamespace = new ConcurrentHashMap<>();
  private final Map<IndexKey, Set<CachedObject>> byKey = new ConcurrentHashMap<>();
  private final Set<CachedObject> all = newObjectSet();
  private final StampedLock lock = new StampedLock();

  /** An identity set is one array, so it is a third of a hash set's size and is quick to copy. */
  static Set<CachedObject> newObjectSet() {
    return Collections.newSetFromMap(new IdentityHashMap<>(1));
  }

  /** Runs a reader, which must have no side effects, on one state of the index. */
  <T> T read(Function<ObjectIndex, T> reader) {
    long stamp = lock.tryOptimisticRead();
    try {
      T result = reader.apply(this);
      if (lock.validate(stamp)) {
        return result;
      }
    } catch (RuntimeException e) {
      if (lock.validate(stamp)) {
        throw e;
      }
    }
    stamp = lock.readLock();
    try {
      return reader.apply(this);
    } finally {
      lock.unlockRead(stamp);
    }
  }

  /** Adds an object, in the place of any other with its name. */
  void put(CachedObject object) {
    change(() -> putLocked(object));
  }

  /** Removes an object that this index has returned. */
  void remove(CachedObject object) {
    change(() -> removeLocked(object));
  }

  private void change(Runnable change) {
    long stamp = lock.writeLock();
    try {
      change.run();
    } finally {
      lock.unlockWrite(stamp);
    }
  }

  private void putLocked(CachedObject object) {
    CachedObject old =
        byNamespace
            .computeIfAbsent(nullToEmpty(object.namespace()), key -> new ConcurrentHashMap<>())
            .put(object.name(), object);
    if (old != null) {
      removeFromSets(old);
    }
    all.add(object);
    forEachKey(object, key -> byKey.computeIfAbsent(key, unused -> newObjectSet()).add(object));
  }

  private void removeLocked(CachedObject object) {
    byNamespace.computeIfPresent(
        nullToEmpty(object.namespace()),
        (namespace, objects) -> {
          objects.remove(object.name());
          return objects.isEmpty() ? null : objects;
        });
    removeFromSets(object);
  }

  private void removeFromSets(CachedObject object) {
    all.remove(object);
    forEachKey(
        object,
        key ->
            byKey.computeIfPresent(
                key,
                (unused, objects) -> {
                  objects.remove(object);
                  return objects.isEmpty() ? null : objects;
                }));
  }

  private static void forEachKey(CachedObject object, Consumer<IndexKey> action) {
    object.labels().forEach((name, value) -> action.accept(IndexKey.label(name, value)));
    object.ownerUids().forEach(uid -> action.accept(IndexKey.owner(uid)));
    object.indexKeys().forEach(action);
    if (object.hasFailed()) {
      action.accept(IndexKey.FAILED);
    }
  }

  Optional<CachedObject> get(@Nullable String namespace, String name) {
    return Optional.ofNullable(
        byNamespace.getOrDefault(nullToEmpty(namespace), Map.of()).get(name));
  }

  /** Whether there is an object that has a namespace, or one that has none. */
  boolean hasAny(boolean namespaced) {
    return namespaced ? count(null) > count("") : count("") > 0;
  }

  int count(@Nullable String namespace) {
    return scope(namespace).size();
  }

  List<CachedObject> list(@Nullable String namespace) {
    return copy(scope(namespace));
  }

  List<CachedObject> withKey(IndexKey key) {
    return copy(objectsWith(key));
  }

  /** Looks only at the fewest objects that the namespace, or one of the requirements, leaves. */
  List<CachedObject> select(@Nullable String namespace, LabelMatcher matcher) {
    List<List<Collection<CachedObject>>> choices = new ArrayList<>();
    choices.add(List.of(scope(namespace)));
    for (List<IndexKey> anyOf : matcher.requiredKeys()) {
      choices.add(anyOf.stream().map(this::objectsWith).toList());
    }
    List<CachedObject> found = new ArrayList<>();
    for (Collection<CachedObject> candidates :
        Collections.min(choices, Comparator.comparingInt(ObjectIndex::totalSize))) {
      for (CachedObject object : candidates) {
        if ((namespace == null || namespace.equals(object.namespace()))
            && matcher.matches(object.labels())) {
          found.add(object);
        }
      }
    }
    return Collections.unmodifiableList(found);
  }

  private static int totalSize(List<Collection<CachedObject>> parts) {
    return parts.stream().mapToInt(Collection::size).sum();
  }

  private Collection<CachedObject> objectsWith(IndexKey key) {
    return byKey.getOrDefault(key, Set.of());
  }

  private Collection<CachedObject> scope(@Nullable String namespace) {
    return namespace == null ? all : byNamespace.getOrDefault(namespace, Map.of()).values();
  }

  private static List<CachedObject> copy(Collection<CachedObject> objects) {
    return Collections.unmodifiableList(new ArrayList<>(objects));
  }
}
