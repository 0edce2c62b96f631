package dev.restmapper.client;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.CharMatcher;
import com.google.common.cache.CacheBuilder;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.wire.ApiPath;
import dev.restmapper.internal.wire.NotFoundBodies;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.NoMatchException;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.impl.BaseClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Learns from the client's own traffic that discovery is changing: from its writes of CRDs and
 * APIServices, and from 404s that mean "type not served". It acts before the caller sees the reply,
 * so that the caller's next lookup is right.
 */
final class HealingInterceptor implements Interceptor {
  private static final int LONGEST_404 = 2048;
  private static final int LONGEST_DEFINITION = 8 << 20;
  private static final Pattern BUILT_IN_PRERELEASE =
      Pattern.compile("([a-z]+|.+\\.k8s\\.io)/v\\d+(alpha|beta)\\d+");

  private final String pathPrefix;
  private final KubernetesSerialization serialization;
  private final Executor executor;
  private final DynamicRestMapper mapper;
  private final DefinitionWrites writes;
  private final NotServedLimiter limiter;
  private final Map<GroupVersionResource, String> hints =
      CacheBuilder.newBuilder().maximumSize(64).<GroupVersionResource, String>build().asMap();

  HealingInterceptor(
      BaseClient client, DynamicRestMapper mapper, WrittenKinds written, NotServedLimiter limiter) {
    pathPrefix = CharMatcher.is('/').trimTrailingFrom(client.getMasterUrl().getPath());
    serialization = client.getKubernetesSerialization();
    executor = client.getExecutor();
    this.mapper = mapper;
    this.limiter = limiter;
    writes = new DefinitionWrites(serialization, written);
  }

  /** Returns null for all but the path of a resource; discovery's own 404s mean nothing. */
  private @Nullable ApiPath resourcePath(HttpRequest request) {
    String path = request.uri().getRawPath();
    ApiPath api =
        path.startsWith(pathPrefix) ? ApiPath.parse(path.substring(pathPrefix.length())) : null;
    return api == null || api.resource().isEmpty() ? null : api;
  }

  @Override
  public AsyncBody.Consumer<List<ByteBuffer>> consumer(
      AsyncBody.Consumer<List<ByteBuffer>> caller, HttpRequest request) {
    ApiPath path = resourcePath(request);
    if (path == null) {
      return caller;
    }
    return DefinitionWrites.isOne(request, path)
        ? new BodyTap(
            caller, LONGEST_DEFINITION, body -> writes.accept(request, path, body) ? body : null)
        : new BodyTap(caller, LONGEST_404, body -> inspect(path, body));
  }

  private @Nullable String inspect(ApiPath path, String body) {
    if (!NotFoundBodies.meansNotServed(body, serialization)) {
      return null;
    }
    limiter.notServed(path.group());
    String hint = hints.get(gvr(path));
    return hint == null
        ? body
        : serialization.asJson(
            new StatusBuilder()
                .withStatus("Failure")
                .withReason("NotFound")
                .withCode(404)
                .withMessage(hint)
                .withNewDetails()
                .endDetails()
                .build());
  }

  /** fabric8 turns these 404s into a null or an empty list, so a hint would go unread. */
  private static boolean mayBeAMissingObject(HttpRequest request, ApiPath path) {
    return path.named() && (request.method().equals("GET") || request.method().equals("DELETE"));
  }

  @Override
  public CompletableFuture<Boolean> afterFailure(
      BasicBuilder builder, HttpResponse<?> response, RequestTags tags) {
    ApiPath path = response.code() == 404 ? resourcePath(response.request()) : null;
    if (path != null && !path.named() && !(response.body() instanceof AsyncBody)) {
      // A refused WebSocket has no body to look at, but a watch never names an object.
      limiter.notServed(path.group());
    } else if (path != null
        && !mayBeAMissingObject(response.request(), path)
        && BUILT_IN_PRERELEASE.matcher(path.group() + "/" + path.version()).matches()) {
      return CompletableFuture.supplyAsync(() -> prepareHint(gvr(path)), executor)
          .completeOnTimeout(false, 2, SECONDS);
    }
    return CompletableFuture.completedFuture(false);
  }

  /**
   * A built-in class skips the mapper, so a retired version would give a bare 404. This finds what
   * is served in its place, and returns false: the request is not to be sent again.
   */
  private boolean prepareHint(GroupVersionResource gvr) {
    try {
      mapper.mappingFor(gvr);
      hints.remove(gvr);
    } catch (NoMatchException e) {
      hints.put(gvr, nullToEmpty(e.getMessage()));
    } catch (RuntimeException unknown) {
      hints.remove(gvr);
    }
    return false;
  }

  private static GroupVersionResource gvr(ApiPath path) {
    return new GroupVersionResource(path.group(), path.version(), path.resource());
  }
}
