package dev.restmapper.client;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.CharMatcher;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.concurrent.BoundedMap;
import dev.restmapper.internal.kinds.BuiltInGroups;
import dev.restmapper.internal.kinds.MapperInternals;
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
import java.util.Collections;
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
  private static final int MAX_NOT_FOUND_BYTES = 2048;
  private static final int MAX_DEFINITION_BYTES = 8 << 20;
  private static final Pattern PRERELEASE = Pattern.compile("v\\d+(alpha|beta)\\d+");

  private final String pathPrefix;
  private final KubernetesSerialization serialization;
  private final Executor executor;
  private final DynamicRestMapper mapper;
  private final DefinitionWrites writes;
  private final Map<GroupVersionResource, String> hints =
      Collections.synchronizedMap(new BoundedMap<>(64));

  /**
   * When each path last gave a 404. fabric8 does not tell the consumer of a body its status, and
   * with OkHttp a response does not even have the request object that the consumer was shown.
   */
  private final Map<ApiPath, Long> lastNotFound =
      Collections.synchronizedMap(new BoundedMap<>(1024));

  HealingInterceptor(BaseClient client, DynamicRestMapper mapper) {
    pathPrefix = CharMatcher.is('/').trimTrailingFrom(client.getMasterUrl().getPath());
    serialization = client.getKubernetesSerialization();
    executor = client.getExecutor();
    this.mapper = mapper;
    writes = new DefinitionWrites(serialization, mapper);
  }

  /** Returns null for all but a resource's path. A 404 of discovery or a proxied app is no news. */
  private @Nullable ApiPath resourcePath(HttpRequest request) {
    String path = request.uri().getRawPath();
    ApiPath api =
        path.startsWith(pathPrefix) ? ApiPath.parse(path.substring(pathPrefix.length())) : null;
    return api == null || api.resource().isEmpty() || api.subresource().equals("proxy")
        ? null
        : api;
  }

  @Override
  public AsyncBody.Consumer<List<ByteBuffer>> consumer(
      AsyncBody.Consumer<List<ByteBuffer>> caller, HttpRequest request) {
    ApiPath path = resourcePath(request);
    if (path == null) {
      return caller;
    }
    long sentAt = System.nanoTime();
    return DefinitionWrites.isOne(request, path)
        ? new BodyTap(
            caller, MAX_DEFINITION_BYTES, body -> writes.accept(request, path, body) ? body : null)
        : new BodyTap(caller, MAX_NOT_FOUND_BYTES, body -> inspect(path, sentAt, body));
  }

  private @Nullable String inspect(ApiPath path, long sentAt, String body) {
    Long notFoundAt = lastNotFound.get(path);
    if (notFoundAt == null || notFoundAt - sentAt < 0) {
      return body;
    }
    if (!NotFoundBodies.meansNotServed(body, serialization)) {
      return null;
    }
    MapperInternals.of(mapper).notServed(path.group());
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
    if (path != null) {
      lastNotFound.put(path, System.nanoTime());
    }
    if (path != null && !path.named() && !(response.body() instanceof AsyncBody)) {
      // A refused WebSocket has no body to look at, but a watch never names an object.
      MapperInternals.of(mapper).notServed(path.group());
    } else if (path != null
        && !mayBeAMissingObject(response.request(), path)
        && BuiltInGroups.contains(path.group())
        && PRERELEASE.matcher(path.version()).matches()) {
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
