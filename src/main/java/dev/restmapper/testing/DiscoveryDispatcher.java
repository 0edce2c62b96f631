package dev.restmapper.testing;

import static com.google.common.base.Strings.nullToEmpty;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.restmapper.internal.fabric8.ModelKinds;
import dev.restmapper.internal.mock.ApiRequest;
import dev.restmapper.internal.mock.MockApi;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.rbac.User;
import dev.restmapper.internal.wire.ApiPath;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.dsl.base.CustomResourceDefinitionContext;
import io.fabric8.kubernetes.client.server.mock.CustomResourceAware;
import io.fabric8.kubernetes.client.server.mock.Resetable;
import io.fabric8.mockwebserver.ServerRequest;
import io.fabric8.mockwebserver.ServerResponse;
import io.fabric8.mockwebserver.http.Dispatcher;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import io.fabric8.mockwebserver.internal.MockDispatcher;
import io.fabric8.mockwebserver.internal.SimpleRequest;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Routes a request to an expectation, to discovery, or to the objects if their type is served. */
final class DiscoveryDispatcher extends Dispatcher implements Resetable, CustomResourceAware {
  private static final Logger LOG = LoggerFactory.getLogger(DiscoveryMockServer.class);

  final Map<ServerRequest, Queue<ServerResponse>> expectations = new ConcurrentHashMap<>();
  final MockDiscovery discovery = new MockDiscovery();
  final MockApi objects = new MockApi();

  private final MockDispatcher expected = new MockDispatcher(expectations);
  private final Map<ServerRequest, Queue<ServerResponse>> standing = new ConcurrentHashMap<>();
  private final MockDispatcher unlessExpected = new MockDispatcher(standing);

  /**
   * fabric8 answers {@code /version} by an expectation for ever, behind which a test's would wait.
   */
  void demoteExpectations() {
    standing.putAll(expectations);
    expectations.clear();
  }

  /** It never throws, because the server underneath would then leave the client waiting. */
  @Override
  public MockResponse dispatch(RecordedRequest request) {
    try {
      return route(request);
    } catch (ApiError refusal) {
      return Responses.refusal(refusal);
    } catch (RuntimeException | Error e) {
      LOG.error("The mock server failed on a request", e);
      return Responses.refusal(new ApiError(500, "InternalError", "the mock server failed: " + e));
    }
  }

  private MockResponse route(RecordedRequest request) {
    if (request.method() == null) {
      return Responses.text(405, "method not allowed\n");
    }
    List<String> target = Splitter.on('?').limit(2).splitToList(request.getPath());
    String path = target.get(0);
    ApiPath api = ApiPath.parse(path);
    boolean isDiscovery = api != null && api.resource().isEmpty();
    if (isDiscovery) {
      discovery.requests.incrementAndGet();
    }
    if (isExpected(new SimpleRequest(request.method(), request.getPath()))
        || isExpected(new SimpleRequest(request.getPath()))) {
      return expected.dispatch(request);
    }
    if (standing.containsKey(new SimpleRequest(request.method(), request.getPath()))) {
      return unlessExpected.dispatch(request);
    }
    if (api == null) {
      return path.equals("/readyz") ? Responses.text(200, "ok") : Responses.notServed();
    }
    boolean hidden = discovery.isHidden(api.group(), api.version());
    if (!api.version().isEmpty() && discovery.unavailableGroups.contains(api.group()) && !hidden) {
      return Responses.text(503, "service unavailable\n");
    }
    if (isDiscovery) {
      return discovery.answer(api, request, objects.mappings());
    }
    return hidden
        ? Responses.notServed()
        : objects
            .handle(api, translate(request, target.size() > 1 ? target.get(1) : ""))
            .map(Responses::to)
            .orElseGet(Responses::notServed);
  }

  private static ApiRequest translate(RecordedRequest request, String query) {
    String impersonated = nullToEmpty(request.getHeader("Impersonate-User"));
    return new ApiRequest(
        impersonated.isEmpty()
            ? User.ADMINISTRATOR
            : User.impersonated(impersonated, request.getHeaders().headers("Impersonate-Group")),
        request.getMethod(),
        query,
        name -> nullToEmpty(request.getHeader(name)),
        new String(request.getBody().getBytes(), UTF_8));
  }

  private boolean isExpected(ServerRequest request) {
    Queue<ServerResponse> responses = expectations.get(request);
    return responses != null && !responses.isEmpty();
  }

  @Override
  public void expectCustomResource(CustomResourceDefinitionContext context) {
    var gvk = new GroupVersionKind(context.getGroup(), context.getVersion(), context.getKind());
    objects.declare(
        RestMapping.builder(gvk, context.getPlural(), context.isNamespaceScoped())
            .verbs(ModelKinds.VERBS)
            .subresources(context.isStatusSubresource() ? Set.of("status") : Set.of())
            .build());
  }

  @Override
  public void reset() {
    objects.reset();
    discovery.reset();
  }

  @Override
  public void shutdown() {
    expected.shutdown();
  }
}
