package dev.restmapper.testing;

import static com.google.common.base.Strings.nullToEmpty;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import dev.restmapper.internal.fabric8.ModelKinds;
import dev.restmapper.internal.wire.ApiPath;
import dev.restmapper.internal.wire.DiscoveryDocuments;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.dsl.base.CustomResourceDefinitionContext;
import io.fabric8.kubernetes.client.server.mock.CustomResourceAware;
import io.fabric8.kubernetes.client.server.mock.Resetable;
import io.fabric8.mockwebserver.ServerRequest;
import io.fabric8.mockwebserver.ServerResponse;
import io.fabric8.mockwebserver.dsl.HttpMethod;
import io.fabric8.mockwebserver.http.Dispatcher;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import io.fabric8.mockwebserver.internal.MockDispatcher;
import io.fabric8.mockwebserver.internal.SimpleRequest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** Routes a request to an expectation, to discovery, or to the store if its type is served. */
final class DiscoveryDispatcher extends Dispatcher implements Resetable, CustomResourceAware {
  private static final String AGGREGATED =
      "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

  final Map<ServerRequest, Queue<ServerResponse>> expectations = new ConcurrentHashMap<>();
  final Set<String> unavailableGroups = ConcurrentHashMap.newKeySet();
  final AtomicInteger discoveryRequests = new AtomicInteger();
  volatile boolean aggregated = true;
  volatile Duration delay = Duration.ZERO;
  volatile List<Pattern> hiddenApiVersions = List.of();

  private final MockDispatcher expected = new MockDispatcher(expectations);
  private final CrdStore store = new CrdStore();
  private final List<RestMapping> declared = new CopyOnWriteArrayList<>();

  @Override
  public MockResponse dispatch(RecordedRequest request) {
    String path = Splitter.on('?').splitToList(request.getPath()).get(0);
    ApiPath api = ApiPath.parse(path);
    boolean discovery = api != null && api.resource().isEmpty();
    if (discovery) {
      discoveryRequests.incrementAndGet();
    }
    extendExpectationToTheCachesList(path, request.getPath());
    if (isExpected(new SimpleRequest(HttpMethod.valueOf(request.getMethod()), request.getPath()))
        || isExpected(new SimpleRequest(request.getPath()))) {
      return expected.dispatch(request);
    }
    if (api == null) {
      return path.equals("/readyz") ? text(200, "ok") : notServed();
    }
    if (!api.version().isEmpty()
        && unavailableGroups.contains(api.group())
        && !isHidden(new GroupVersion(api.group(), api.version()).toString())) {
      return text(503, "service unavailable\n");
    }
    if (discovery) {
      MockResponse response = discover(api, request);
      return delay.isZero() ? response : response.setBodyDelay(delay);
    }
    return isServed(api, request) ? store.dispatch(request) : notServed();
  }

  /** Tests written for 0.1.0 refuse the cache by naming the list of one that it then began with. */
  private void extendExpectationToTheCachesList(String path, String pathAndQuery) {
    if (pathAndQuery.equals(path + "?limit=500")) {
      for (HttpMethod method : List.of(HttpMethod.GET, HttpMethod.ANY)) {
        Queue<ServerResponse> old = expectations.get(new SimpleRequest(method, path + "?limit=1"));
        if (old != null) {
          expectations.putIfAbsent(new SimpleRequest(method, pathAndQuery), old);
        }
      }
    }
  }

  private boolean isExpected(ServerRequest request) {
    Queue<ServerResponse> responses = expectations.get(request);
    return responses != null && !responses.isEmpty();
  }

  private boolean isHidden(String apiVersion) {
    return hiddenApiVersions.stream().anyMatch(hidden -> hidden.matcher(apiVersion).find());
  }

  private List<RestMapping> served() {
    Map<GroupVersionResource, RestMapping> all = new LinkedHashMap<>();
    for (RestMapping mapping : Iterables.concat(BuiltInKinds.all(), store.mappings(), declared)) {
      if (!isHidden(mapping.gvk().apiVersion())) {
        all.putIfAbsent(mapping.gvr(), mapping);
      }
    }
    return List.copyOf(all.values());
  }

  private MockResponse discover(ApiPath api, RecordedRequest request) {
    DiscoveryDocuments documents = new DiscoveryDocuments(served(), unavailableGroups);
    if (!api.version().isEmpty() || !api.group().isEmpty()) {
      return (api.version().isEmpty()
              ? documents.legacyGroup(api.group())
              : documents.legacyVersion(api.group(), api.version()))
          .map(body -> json("application/json", body))
          .orElseGet(DiscoveryDispatcher::notServed);
    }
    if (!aggregated || !nullToEmpty(request.getHeader("Accept")).contains("v=v2;")) {
      return json("application/json", documents.legacyRoot(api.core()));
    }
    String body = documents.aggregated(api.core());
    String etag =
        '"' + Ascii.toUpperCase(Hashing.sha512().hashString(body, UTF_8).toString()) + '"';
    // The server underneath can delay only a reply that has a body.
    boolean unchanged = etag.equals(request.getHeader("If-None-Match")) && delay.isZero();
    return (unchanged ? new MockResponse().setResponseCode(304) : json(AGGREGATED, body))
        .setHeader("ETag", etag);
  }

  private boolean isServed(ApiPath api, RecordedRequest request) {
    var resource = new GroupVersionResource(api.group(), api.version(), api.resource());
    boolean acrossNamespaces = !api.named() && request.getMethod().equals("GET");
    return served().stream()
        .anyMatch(
            m ->
                m.gvr().equals(resource)
                    && (m.isNamespaced() == api.namespaced()
                        || (m.isNamespaced() && acrossNamespaces)));
  }

  private static MockResponse json(String contentType, String body) {
    return new MockResponse()
        .setResponseCode(200)
        .setHeader("Content-Type", contentType)
        .setBody(body);
  }

  private static MockResponse text(int code, String body) {
    return json("text/plain; charset=utf-8", body).setResponseCode(code);
  }

  private static MockResponse notServed() {
    return text(404, "404 page not found\n");
  }

  @Override
  public void expectCustomResource(CustomResourceDefinitionContext context) {
    var gvk = new GroupVersionKind(context.getGroup(), context.getVersion(), context.getKind());
    declared.add(
        RestMapping.builder(gvk, context.getPlural(), context.isNamespaceScoped())
            .verbs(ModelKinds.VERBS)
            .subresources(context.isStatusSubresource() ? Set.of("status") : Set.of())
            .build());
    store.expectCustomResource(context);
  }

  @Override
  public void reset() {
    store.reset();
    declared.clear();
    unavailableGroups.clear();
    discoveryRequests.set(0);
    aggregated = true;
    delay = Duration.ZERO;
    hiddenApiVersions = List.of();
  }

  @Override
  public void shutdown() {
    expected.shutdown();
    store.shutdown();
  }
}
