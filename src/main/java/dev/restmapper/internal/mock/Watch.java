package dev.restmapper.internal.mock;

import static java.util.Comparator.comparingLong;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One watch. It is fixed at the request, and sends nothing until it is opened; what changes in
 * between comes from the store's history. An object that enters the selection is added, and one
 * that leaves it is deleted.
 */
public final class Watch implements ApiReply {
  private final Store store;
  private final Catalog catalog;
  private final ResourceType type;
  private final Selection selection;
  private final boolean bookmarks;
  private final long timeoutSeconds;
  private final long from;
  private final List<String> initialEvents = new ArrayList<>();
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();

  Watch(Store store, Catalog catalog, ResourceType type, Selection selection, ApiRequest request) {
    this.store = store;
    this.catalog = catalog;
    this.type = type;
    this.selection = selection;
    this.bookmarks = request.flag("allowWatchBookmarks");
    this.timeoutSeconds = request.number("timeoutSeconds");
    long asked = request.number("resourceVersion");
    boolean asList = request.flag("sendInitialEvents");
    this.from = asked == 0 || asList ? store.revision() : asked;
    if (asList || (asked == 0 && request.parameter("sendInitialEvents").isEmpty())) {
      selection.current(store).stream()
          .map(StoredObject::json)
          .sorted(comparingLong(object -> Long.parseLong(object.meta("resourceVersion"))))
          .forEach(object -> initialEvents.add(event("ADDED", selection.present(object))));
    }
    if (asList) {
      JsonObject end =
          bookmark().withMeta("annotations", Map.of("k8s.io/initial-events-end", "true"));
      initialEvents.add(event("BOOKMARK", end));
    }
  }

  /**
   * Sends events, each a line of JSON, until the watch times out, expires, loses its kind or is
   * closed.
   *
   * @param onEnd runs once, after the last event
   */
  public void open(Consumer<String> client, Runnable onEnd) {
    synchronized (store) {
      Runnable stopObserving = store.observe(change -> send(change, client));
      var unused = ended.thenRun(stopObserving).thenRun(onEnd);
      initialEvents.forEach(client);
      try {
        store.since(type.table(), from).forEach(change -> send(change, client));
      } catch (ApiError expired) {
        client.accept(event("ERROR", expired.status()));
        close();
      }
      if (timeoutSeconds > 0) {
        scheduleTimeout(client);
      }
    }
  }

  /** Ends the watch. It takes no lock, so a connection's callbacks may call it. */
  public void close() {
    ended.complete(null);
  }

  /** The JDK's timer forgets a future that is cancelled, so a closed watch holds no memory. */
  private void scheduleTimeout(Consumer<String> client) {
    CompletableFuture<Boolean> timer =
        new CompletableFuture<Boolean>().completeOnTimeout(true, timeoutSeconds, TimeUnit.SECONDS);
    var unusedEnd = timer.thenRunAsync(() -> timeOut(client));
    var unusedCancel = ended.thenRun(() -> timer.cancel(false));
  }

  private void timeOut(Consumer<String> client) {
    synchronized (store) {
      if (bookmarks && !ended.isDone()) {
        client.accept(event("BOOKMARK", bookmark()));
      }
      close();
    }
  }

  private void send(Store.Change change, Consumer<String> client) {
    String table = change.key().table();
    if (table.equals(type.table()) && change.revision() > from) {
      StoredObject before = change.before();
      StoredObject after = change.after();
      if (after != null && selection.includes(after)) {
        String what = selection.includes(before) ? "MODIFIED" : "ADDED";
        client.accept(event(what, selection.present(after.json())));
      } else if (before != null && selection.includes(before)) {
        JsonObject last =
            before.json().withMeta("resourceVersion", Long.toString(change.revision()));
        client.accept(event("DELETED", selection.present(last)));
      }
    } else if (table.equals(ResourceType.CRDS) && catalog.find(type.mapping().gvr()).isEmpty()) {
      close();
    }
  }

  private JsonObject bookmark() {
    return selection.present(
        JsonObject.ofKind(type.apiVersion(), type.kind())
            .withMeta("resourceVersion", Long.toString(store.revision())));
  }

  private static String event(String what, JsonObject object) {
    return Json.write(JsonObject.EMPTY.with("type", what).with("object", object)) + "\n";
  }
}
