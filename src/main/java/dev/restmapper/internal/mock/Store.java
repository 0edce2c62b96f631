package dev.restmapper.internal.mock;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.restmapper.internal.mock.json.ApiError;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The objects, and the recent changes of each resource. Every change takes the next revision, which
 * is its resourceVersion. Callers hold this object's lock, except to stop observing.
 */
final class Store {
  /** How many changes of one resource a watch may fall behind. */
  private static final int HISTORY = 1_000;

  /** A create has no object before it, and a delete has none after it. */
  record Change(
      long revision, ObjectKey key, @Nullable StoredObject before, @Nullable StoredObject after) {}

  private static final class Table {
    final NavigableMap<String, StoredObject> objects = new TreeMap<>();
    final Deque<Change> history = new ArrayDeque<>();
    long lastForgotten;
  }

  private final Map<String, Table> tables = new TreeMap<>();
  private final List<Consumer<Change>> observers = new CopyOnWriteArrayList<>();

  /** It starts above zero, which in a request means any revision. */
  private long revision = 1;

  long revision() {
    return revision;
  }

  /** Returns what stops the calls. */
  Runnable observe(Consumer<Change> observer) {
    observers.add(observer);
    return () -> observers.remove(observer);
  }

  private Table table(String name) {
    return tables.computeIfAbsent(name, unused -> new Table());
  }

  @Nullable StoredObject get(ObjectKey key) {
    return table(key.table()).objects.get(key.position());
  }

  /** The objects of one resource, in order. An empty namespace stands for all of them. */
  Stream<StoredObject> in(String table, String namespace) {
    NavigableMap<String, StoredObject> objects = table(table).objects;
    // The character after the slash is the zero.
    Map<String, StoredObject> wanted =
        namespace.isEmpty() ? objects : objects.subMap(namespace + "/", namespace + "0");
    // A sub-map's own stream would count its entries before it gave the first.
    return Streams.stream(wanted.values().iterator());
  }

  Stream<StoredObject> all(String namespace) {
    return tables.keySet().stream().flatMap(table -> in(table, namespace));
  }

  /** Returns the object with its new resourceVersion. */
  StoredObject put(StoredObject object) {
    StoredObject stamped = object.withMeta("resourceVersion", Long.toString(revision + 1));
    change(object.key(), stamped);
    return stamped;
  }

  void remove(ObjectKey key) {
    change(key, null);
  }

  private void change(ObjectKey key, @Nullable StoredObject after) {
    Table table = table(key.table());
    Change change = new Change(++revision, key, get(key), after);
    table.objects.compute(key.position(), (position, before) -> after);
    table.history.addLast(change);
    if (table.history.size() > HISTORY) {
      table.lastForgotten = table.history.removeFirst().revision();
    }
    observers.forEach(observer -> observer.accept(change));
  }

  /** The changes after a revision, in order. It is a 410 if some are forgotten. */
  List<Change> since(String name, long past) {
    Table table = table(name);
    if (past < table.lastForgotten) {
      throw ApiError.expired(
          "too old resource version: " + past + " (" + table.lastForgotten + ")");
    }
    return table.history.stream().filter(change -> change.revision() > past).toList();
  }

  /** The objects as they were at a revision, in order. */
  Collection<StoredObject> at(String name, long past) {
    NavigableMap<String, StoredObject> objects = new TreeMap<>(table(name).objects);
    for (Change change : Lists.reverse(since(name, past))) {
      objects.compute(change.key().position(), (position, after) -> change.before());
    }
    return objects.values();
  }
}
