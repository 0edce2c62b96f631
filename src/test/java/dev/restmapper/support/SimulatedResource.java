package dev.restmapper.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.primitives.Bytes;
import dev.restmapper.internal.wire.StreamFailure;
import dev.restmapper.internal.wire.StreamTransport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.Function;

/**
 * One resource of an API server, in simulated time: paged lists, and watches that resume, expire,
 * break and fall silent. It sends every reply in pieces of random size.
 */
public final class SimulatedResource implements StreamTransport {
  /** A request, and the millisecond at which it came. */
  public record Seen(long millis, Request request) {
    public String parameter(String name) {
      return Splitter.on('&')
          .omitEmptyStrings()
          .withKeyValueSeparator('=')
          .split(request.query())
          .get(name);
    }
  }

  private record Change(long version, String namespace, String event) {}

  /** The JSON of each object, by {@code namespace/name}. */
  public final SortedMap<String, String> objects = new TreeMap<>();

  public final List<Seen> requests = new ArrayList<>();

  /** Gives the failure for a request, or null to serve it. */
  public Function<Request, StreamFailure> rejection = request -> null;

  public boolean givesVersions = true;
  public int pageSize = 500;

  private final FakeScheduler clock;
  private final Random random;
  private final List<Change> history = new ArrayList<>();
  private final List<Exchange> open = new ArrayList<>();
  private final List<List<String>> pagedLists = new ArrayList<>();
  private final Map<String, String> uids = new TreeMap<>();
  private long version = 10;
  private long oldestVersion;

  public SimulatedResource(FakeScheduler clock, long seed) {
    this.clock = clock;
    random = new Random(seed);
  }

  public static StreamFailure status(int code, long retryAfterSeconds) {
    return new StreamFailure(code, "", Duration.ofSeconds(retryAfterSeconds));
  }

  /** The requests for pages, apart from the checks. */
  public List<Seen> lists() {
    return requests.stream()
        .filter(seen -> !seen.request().isWatch() && !"1".equals(seen.parameter("limit")))
        .toList();
  }

  /** The lists of one object. */
  public List<Seen> checks() {
    return requests.stream().filter(seen -> "1".equals(seen.parameter("limit"))).toList();
  }

  public List<Seen> watches() {
    return requests.stream().filter(seen -> seen.request().isWatch()).toList();
  }

  public int openRequests() {
    return open.size();
  }

  /** Creates or changes an object, whose label and spec both hold the text. */
  public void put(String namespace, String name, String text) {
    String key = namespace + "/" + name;
    version++;
    String json =
        Recordings.JSON.asJson(
            ImmutableMap.of(
                "apiVersion",
                "example.com/v1",
                "kind",
                "Widget",
                "metadata",
                Maps.filterKeys(
                    ImmutableMap.of(
                        "namespace",
                        namespace,
                        "name",
                        name,
                        "uid",
                        uids.computeIfAbsent(key, unused -> "uid" + version),
                        "resourceVersion",
                        "" + version,
                        "labels",
                        Map.of("text", text)),
                    field -> givesVersions || !field.equals("resourceVersion")),
                "spec",
                Map.of("items", List.of(Map.of("text", text)))));
    record(namespace, objects.put(key, json) == null ? "ADDED" : "MODIFIED", json);
  }

  public void delete(String namespace, String name) {
    String json = objects.remove(namespace + "/" + name);
    uids.remove(namespace + "/" + name);
    if (json != null) {
      version++;
      record(
          namespace, "DELETED", json.replaceFirst("(\"resourceVersion\":\")\\d+", "$1" + version));
    }
  }

  /** Moves the version on, as writes to other resources do, and tells the watches. */
  public void bookmark() {
    version += 100;
    String object = "{\"metadata\":{\"resourceVersion\":\"" + version + "\"}}";
    watching().forEach(watch -> watch.write(event("BOOKMARK", object)));
  }

  public long version() {
    return version;
  }

  /** Forgets the history, so that no watch or list can go on from an earlier version. */
  public void compact() {
    oldestVersion = ++version;
    history.clear();
    pagedLists.replaceAll(list -> null);
  }

  /** Starts again from an earlier version, with no objects. Watches from later ones stay mute. */
  public void restoreAnEmptyBackup() {
    objects.clear();
    history.clear();
    version = 1;
  }

  public void endWatches() {
    watching().forEach(watch -> watch.finish(watch.receiver::ended));
  }

  /** Breaks every connection. What was on its way is lost, even half an object. */
  public void dropConnections() {
    for (Exchange exchange : List.copyOf(open)) {
      exchange.unsent = new byte[0];
      exchange.silent = false;
      exchange.finish(() -> exchange.receiver.failed(StreamFailure.of("Connection reset")));
    }
  }

  /** From now on, nothing comes over the connections that are open. */
  public void silenceConnections() {
    open.forEach(exchange -> exchange.silent = true);
  }

  public void sendToWatches(String text) {
    watching().forEach(watch -> watch.write(text));
  }

  private List<Exchange> watching() {
    return open.stream().filter(exchange -> exchange.seen.request().isWatch()).toList();
  }

  private void record(String namespace, String type, String json) {
    Change change = new Change(version, namespace, event(type, json));
    history.add(change);
    watching().forEach(watch -> watch.tell(change));
  }

  private static String event(String type, String object) {
    return "{\"type\":\"" + type + "\",\"object\":" + object + "}\n";
  }

  @Override
  public Call send(Request request, Executor inOrder, Receiver receiver) {
    Exchange exchange = new Exchange(new Seen(clock.millis(), request), inOrder, receiver);
    requests.add(exchange.seen);
    StreamFailure failure = rejection.apply(request);
    if (failure != null) {
      exchange.deliver(() -> receiver.failed(failure));
    } else if (request.isWatch()) {
      exchange.watch();
    } else {
      exchange.list();
    }
    return () -> {
      exchange.cancelled = true;
      open.remove(exchange);
    };
  }

  @Override
  public String redact(String text) {
    return text;
  }

  @Override
  public boolean isClosed() {
    return false;
  }

  @Override
  public void close() {}

  private final class Exchange {
    final Seen seen;
    final Executor inOrder;
    final Receiver receiver;
    byte[] unsent = new byte[0];
    Runnable last;
    boolean flowing;
    boolean silent;
    boolean cancelled;

    Exchange(Seen seen, Executor inOrder, Receiver receiver) {
      this.seen = seen;
      this.inOrder = inOrder;
      this.receiver = receiver;
    }

    boolean covers(String namespace) {
      String path = seen.request().path();
      return !path.contains("/namespaces/") || path.contains("/namespaces/" + namespace + "/");
    }

    List<String> present() {
      return List.copyOf(
          Maps.filterKeys(objects, key -> covers(key.substring(0, key.indexOf('/')))).values());
    }

    /** A continue token is the list's number, the next index and the list's version. */
    void list() {
      String token = seen.parameter("continue");
      if (token == null) {
        token = pagedLists.size() + "-0-" + version;
        pagedLists.add(present());
      }
      List<String> parts = Splitter.on('-').splitToList(token);
      List<String> all = pagedLists.get(Integer.parseInt(parts.get(0)));
      if (all == null) {
        deliver(() -> receiver.failed(status(410, 0)));
        return;
      }
      int from = Integer.parseInt(parts.get(1));
      String limit = seen.parameter("limit");
      int to =
          limit == null
              ? all.size()
              : Math.min(all.size(), from + Math.min(pageSize, Integer.parseInt(limit)));
      accept();
      write(
          "{\"items\":[%s],\"kind\":\"WidgetList\",\"metadata\":{\"continue\":\"%s\",\"resourceVersion\":\"%s\"}}"
              .formatted(
                  String.join(",", all.subList(from, to)),
                  to < all.size() ? parts.get(0) + "-" + to + "-" + parts.get(2) : "",
                  givesVersions ? parts.get(2) : ""));
      finish(receiver::ended);
    }

    void watch() {
      accept();
      String from = seen.parameter("resourceVersion");
      if (from == null) {
        present().forEach(json -> write(event("ADDED", json)));
      } else if (Long.parseLong(from) < oldestVersion) {
        write(event("ERROR", "{\"kind\":\"Status\",\"code\":410,\"message\":\"too old\"}"));
        finish(receiver::ended);
      } else {
        history.forEach(this::tell);
      }
      clock.schedule(seen.request().watchTime().toNanos(), () -> finish(receiver::ended));
    }

    void accept() {
      open.add(this);
      deliver(receiver::opened);
    }

    void tell(Change change) {
      String from = seen.parameter("resourceVersion");
      if (covers(change.namespace()) && (from == null || change.version() > Long.parseLong(from))) {
        write(change.event());
      }
    }

    void write(String text) {
      if (last == null) {
        unsent = Bytes.concat(unsent, text.getBytes(UTF_8));
        flow();
      }
    }

    void finish(Runnable event) {
      if (last == null || unsent.length == 0) {
        last = event;
        flow();
      }
    }

    void flow() {
      if (!flowing) {
        flowing = true;
        clock.schedule(100_000, this::sendPiece);
      }
    }

    void sendPiece() {
      flowing = false;
      if (silent || !open.contains(this)) {
        return;
      }
      if (unsent.length > 0) {
        int size = Math.min(unsent.length, 1 + random.nextInt(random.nextBoolean() ? 3 : 600));
        byte[] piece = Arrays.copyOf(unsent, size);
        unsent = Arrays.copyOfRange(unsent, size, unsent.length);
        deliver(() -> receiver.received(piece));
        flow();
      } else if (last != null) {
        open.remove(this);
        deliver(last);
      }
    }

    void deliver(Runnable event) {
      inOrder.execute(
          () -> {
            if (!cancelled) {
              event.run();
            }
          });
    }
  }
}
