package dev.restmapper.support;

import static com.google.common.base.Preconditions.checkArgument;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Clients for loopback servers. */
public final class Clients {
  /** JVMs with nearby ids start far apart, so that tests can run side by side. */
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger((int) (ProcessHandle.current().pid() * 4583 % 12_000));

  private Clients() {}

  public static ConfigBuilder config(String url) {
    checkArgument(url.matches("https?://127\\.0\\.0\\.1:\\d+.*"), "Not loopback: %s", url);
    return new ConfigBuilder(Config.empty())
        .withMasterUrl(url)
        .withTrustCerts(true)
        .withNamespace("default");
  }

  public static KubernetesClient of(ConfigBuilder config) {
    return new KubernetesClientBuilder().withConfig(config.build()).build();
  }

  /** A client that notes each request, as {@code METHOD path?query}, before it is sent. */
  public static KubernetesClient recording(Config config, Consumer<String> requests) {
    Interceptor recorder =
        new Interceptor() {
          @Override
          public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
            String query = request.uri().getRawQuery();
            requests.accept(
                request.method()
                    + " "
                    + request.uri().getRawPath()
                    + (query == null ? "" : "?" + query));
          }
        };
    return intercepted(config, recorder);
  }

  public static KubernetesClient intercepted(Config config, Interceptor interceptor) {
    return new KubernetesClientBuilder()
        .withConfig(config)
        .withHttpClientBuilderConsumer(http -> http.addOrReplaceInterceptor("test", interceptor))
        .build();
  }

  /** Jetty inflates a body itself, and takes a 401 with no challenge for a broken reply. */
  public static boolean areJetty() {
    return "jetty".equals(System.getProperty("http"));
  }

  public static boolean isDiscovery(String request) {
    return request.matches("GET /(readyz|version|api(/v1)?|apis(/[^/]+){0,2})");
  }

  /**
   * A port that nothing listens on. It is below the range from which the system gives ports to
   * connections, so none of those takes it before its server has started.
   */
  public static int freePort() {
    IOException last = null;
    for (int i = 0; i < 100; i++) {
      int port = 20_000 + NEXT_PORT.incrementAndGet() % 12_000;
      try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (IOException taken) {
        last = taken;
      }
    }
    throw new UncheckedIOException(last);
  }
}
