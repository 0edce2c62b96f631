package dev.restmapper.internal.fabric8;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.MapMaker;
import dev.restmapper.internal.concurrent.Futures;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.StandardHttpClientBuilder;
import io.fabric8.kubernetes.client.impl.BaseClient;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentMap;

/**
 * Chooses the connections that lists and watches use.
 *
 * <p>The JDK's client puts all requests on one HTTP/2 connection, and fails any request, the user's
 * too, once the server's 100 streams are taken. So there they use a second client, with HTTP/1.1.
 * Such a client keeps a thread even after it is closed, until it is collected. So all mappers and
 * caches of a user's client share one, which is closed with it.
 */
final class StreamConnections {
  /** The key is the future of a client's closing, which the clients derived from it share. */
  private static final ConcurrentMap<CompletableFuture<?>, HttpClient> SECOND_CLIENTS =
      new MapMaker().weakKeys().makeMap();

  private StreamConnections() {}

  /** The result has the interceptors of {@code client}. Never close it. */
  static HttpClient of(KubernetesClient client) {
    HttpClient own = client.getHttpClient();
    return DerivedClients.uses(client, "jdkhttp")
            && own.newBuilder() instanceof StandardHttpClientBuilder<?, ?, ?> builder
        ? onSecondClient(builder, client.adapt(BaseClient.class).getClosed())
        : own;
  }

  // A builder builds its own class of client, and weak keys are compared by identity.
  @SuppressWarnings({"unchecked", "CollectionUndefinedEquality"})
  private static synchronized <C extends HttpClient> HttpClient onSecondClient(
      StandardHttpClientBuilder<C, ?, ?> builder, CompletableFuture<?> closed) {
    HttpClient second = SECOND_CLIENTS.get(closed);
    if (second == null) {
      StandardHttpClientBuilder<C, ?, ?> bare = builder.copy(null).preferHttp11();
      // An interceptor may refer to the user's client, which would then never be collected.
      bare.getInterceptors().clear();
      second = bare.build();
      SECOND_CLIENTS.put(closed, second);
      Futures.after(closed, () -> requireNonNull(SECOND_CLIENTS.remove(closed)).close());
    }
    return builder.copy((C) second).build();
  }
}
