package dev.restmapper.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import dev.restmapper.internal.wire.ApiPath;
import dev.restmapper.internal.wire.Reply;
import dev.restmapper.internal.wire.StoredCrd;
import dev.restmapper.internal.wire.Transport;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** An API server's discovery, in memory. */
public final class SimulatedServer implements Transport {
  public static final RestMapping POD = kind("", "v1", "Pod");
  public static final RestMapping DEPLOYMENT = kind("apps", "v1", "Deployment");
  public static final RestMapping WIDGET = kind("example.com", "v1", "Widget");
  public static final RestMapping GADGET = kind("other.example.com", "v1", "Gadget");

  public final List<RestMapping> served = new CopyOnWriteArrayList<>(List.of(POD, DEPLOYMENT));
  public final Set<String> staleGroups = ConcurrentHashMap.newKeySet();

  /** Groups that are served, but that the root documents leave out. */
  public final Set<String> unlistedGroups = ConcurrentHashMap.newKeySet();

  /**
   * A server that is starting has not loaded its unlisted groups, and gives 503 in place of 404.
   */
  public volatile boolean starting;

  /** At the very end of its start it gives 404 for their versions, though it lists them by name. */
  public volatile boolean loading;

  /** What the CRDs in etcd serve; null for a user who may not read them. */
  public volatile Supplier<List<RestMapping>> etcd;

  /** A server that is cut off from etcd never answers a request for a CRD. */
  public volatile boolean cutOff;

  public volatile boolean aggregated = true;
  public volatile boolean closed;

  /** Answers a path in place of the server, unless it returns null. */
  public volatile Function<String, CompletableFuture<Reply>> override = path -> null;

  /** Runs once a reply has been made, and before the mapper gets it. */
  public volatile Consumer<String> inFlight = path -> {};

  /** Takes a reply to the mapper. */
  public volatile BiFunction<String, CompletableFuture<Reply>, CompletableFuture<Reply>> delivery =
      (path, reply) -> reply;

  private final List<String> requests = new ArrayList<>();

  public static RestMapping kind(String group, String version, String kind) {
    return RestMapping.builder(
            new GroupVersionKind(group, version, kind), Ascii.toLowerCase(kind) + "s", true)
        .verbs(List.of("list", "watch"))
        .build();
  }

  public static CompletableFuture<Reply> reply(int code, String body) {
    return reply(code, null, Duration.ZERO, body);
  }

  public static CompletableFuture<Reply> reply(
      int code, String etag, Duration retryAfter, String body) {
    return CompletableFuture.completedFuture(
        new Reply(code, etag, retryAfter, false, List.of(body.getBytes(UTF_8))));
  }

  /** Makes every request fail with this status, or none for 0. */
  public void failWith(int code) {
    override = path -> code == 0 ? null : reply(code, "broken");
  }

  /** Returns and forgets the requests so far. A 304 is marked as one. */
  public List<String> takeRequests() {
    synchronized (requests) {
      List<String> taken = List.copyOf(requests);
      requests.clear();
      return taken;
    }
  }

  @Override
  public CompletableFuture<Reply> get(String path, String accept, String etag) {
    CompletableFuture<Reply> reply = override.apply(path);
    String note = "";
    if (reply == null) {
      reply = serve(ApiPath.parse(path), etag);
      note = reply.isDone() && reply.join().code == 304 ? " 304" : "";
    }
    synchronized (requests) {
      requests.add(path + note);
    }
    inFlight.accept(path);
    return delivery.apply(path, reply);
  }

  private CompletableFuture<Reply> serve(ApiPath api, String etag) {
    if (api == null) {
      return loading
          ? reply(500, "[-]poststarthook/start-apiextensions-controllers failed: reason withheld")
          : reply(404, "404 page not found");
    }
    if (api.resource().equals("customresourcedefinitions")) {
      return etcd == null ? reply(403, "forbidden") : crd(api.name());
    }
    boolean root = api.group().isEmpty() && api.version().isEmpty();
    boolean byName = api.version().isEmpty() && !(root && aggregated);
    boolean hides = loading ? !byName : root || starting;
    List<RestMapping> shown =
        served.stream().filter(m -> !(hides && unlistedGroups.contains(m.gvk().group()))).toList();
    String body = ServedDocuments.body(api, shown, staleGroups, aggregated).orElse(null);
    if (!api.version().isEmpty() && staleGroups.contains(api.group())) {
      return reply(503, "service unavailable");
    }
    if (body == null) {
      return starting
          ? reply(503, null, Duration.ofSeconds(5), "starting")
          : reply(404, "404 page not found");
    }
    String tag = root && aggregated ? "\"" + Hashing.sha256().hashString(body, UTF_8) + "\"" : null;
    return tag != null && tag.equals(etag) ? reply(304, "") : reply(200, tag, Duration.ZERO, body);
  }

  public static String crdPath(RestMapping mapping) {
    return "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/" + StoredCrd.nameOf(mapping);
  }

  private CompletableFuture<Reply> crd(String name) {
    if (cutOff) {
      return new CompletableFuture<>();
    }
    List<RestMapping> versions =
        etcd.get().stream().filter(m -> StoredCrd.nameOf(m).equals(name)).toList();
    if (versions.isEmpty()) {
      return reply(404, "{\"kind\":\"Status\"}");
    }
    return reply(
        200,
        """
        {"kind": "CustomResourceDefinition", "spec": {"scope": "%s", "versions": [%s]},
         "status": {"acceptedNames": {"kind": "%s"},
                    "conditions": [{"type": "Established", "status": "True"}]}}
        """
            .formatted(
                versions.get(0).isNamespaced() ? "Namespaced" : "Cluster",
                versions.stream()
                    .map(m -> "{\"name\": \"" + m.gvk().version() + "\", \"served\": true}")
                    .collect(Collectors.joining(",")),
                versions.get(0).gvk().kind()));
  }

  /** Makes it a server that has not yet loaded these groups, or with none, one that is ready. */
  public void startWithout(String... groups) {
    starting = groups.length > 0;
    loading = false;
    unlistedGroups.clear();
    unlistedGroups.addAll(List.of(groups));
  }

  /** Ends the 503s of a server that is starting, before it has loaded the rest of its groups. */
  public void stopRefusing() {
    starting = false;
    loading = true;
  }

  @Override
  public boolean isClosed() {
    return closed;
  }
}
