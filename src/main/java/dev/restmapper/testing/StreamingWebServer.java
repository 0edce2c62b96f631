package dev.restmapper.testing;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Ascii;
import io.fabric8.mockwebserver.MockWebServer;
import io.fabric8.mockwebserver.dsl.HttpMethod;
import io.fabric8.mockwebserver.http.Buffer;
import io.fabric8.mockwebserver.http.Dispatcher;
import io.fabric8.mockwebserver.http.Headers;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import io.fabric8.mockwebserver.vertx.HttpServerRequestHandler;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of fabric8's web server, which cannot stream a reply. It streams watches, and
 * leaves every other reply to fabric8's own handler.
 */
final class StreamingWebServer extends MockWebServer {
  /** Users know fabric8's logger. Requests go to it only if they have given it a level. */
  private static final Logger LOG = Logger.getLogger(MockWebServer.class.getName());

  private static final int START_AND_STOP_SECONDS = 10;
  private static final List<String> EXEC_PROTOCOLS =
      List.of("v1.channel.k8s.io", "v2.channel.k8s.io", "v3.channel.k8s.io", "v4.channel.k8s.io");

  private final Dispatcher dispatcher;
  private final Vertx vertx = inheritedVertx();
  private final BlockingQueue<RecordedRequest> requests = new LinkedBlockingQueue<>();
  private final AtomicInteger requestCount = new AtomicInteger();
  private final AtomicBoolean stopped = new AtomicBoolean();
  private volatile @Nullable HttpServer server;

  StreamingWebServer(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
  }

  /** The superclass starts a Vert.x in its constructor, and nothing else would close it. */
  private Vertx inheritedVertx() {
    try {
      Field field = MockWebServer.class.getDeclaredField("vertx");
      field.setAccessible(true);
      return (Vertx) field.get(this);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This version of fabric8's mock server is not supported", e);
    }
  }

  @Override
  public synchronized void start(InetAddress address, int port) {
    checkState(server == null, "The server has been started");
    HttpServerOptions options =
        new HttpServerOptions()
            .setHost(address.getHostAddress())
            .setPort(port)
            .setWebSocketSubProtocols(EXEC_PROTOCOLS)
            .setWebSocketClosingTimeout(1)
            .setHandle100ContinueAutomatically(true);
    server = await(vertx.createHttpServer(options).requestHandler(this::handle).listen());
  }

  private void handle(HttpServerRequest request) {
    boolean mayStream =
        request.method().name().equals("GET")
            && request.uri().contains("watch=")
            && request.getHeader("Sec-WebSocket-Key") == null;
    if (!mayStream) {
      leaveToFabric8(request, this::dispatch);
      return;
    }
    MockResponse response =
        dispatch(
            new RecordedRequest(
                Ascii.toUpperCase(request.version().alpnName()),
                HttpMethod.GET,
                request.uri(),
                Headers.builder().addAll(request.headers()).build(),
                new Buffer(new byte[0])));
    if (response instanceof WatchResponse watch) {
      watch.stream(request.response(), vertx.getOrCreateContext());
    } else {
      leaveToFabric8(request, recorded -> response);
    }
  }

  private void leaveToFabric8(
      HttpServerRequest request, Function<RecordedRequest, MockResponse> responder) {
    new HttpServerRequestHandler(vertx) {
      @Override
      protected MockResponse onHttpRequest(RecordedRequest recorded) {
        return responder.apply(recorded);
      }
    }.handle(request);
  }

  private MockResponse dispatch(RecordedRequest request) {
    requestCount.incrementAndGet();
    requests.add(request);
    MockResponse response = dispatcher.dispatch(request);
    if (LOG.getLevel() != null) {
      LOG.info(
          "DiscoveryMockServer["
              + getPort()
              + "] received request: "
              + request
              + " and responded: "
              + response);
    }
    return response;
  }

  @Override
  public synchronized void shutdown() {
    if (stopped.compareAndSet(false, true)) {
      dispatcher.shutdown();
      await(vertx.close());
    }
  }

  private static <T> T await(Future<T> future) {
    return future
        .toCompletionStage()
        .toCompletableFuture()
        .orTimeout(START_AND_STOP_SECONDS, SECONDS)
        .join();
  }

  @Override
  public int getPort() {
    return requireNonNull(server).actualPort();
  }

  @Override
  public String getHostName() {
    return InetAddress.getLoopbackAddress().getHostName();
  }

  @Override
  public RecordedRequest takeRequest() throws InterruptedException {
    return requests.take();
  }

  @Override
  public @Nullable RecordedRequest takeRequest(long timeout, TimeUnit unit)
      throws InterruptedException {
    return requests.poll(timeout, unit);
  }

  @Override
  public int getRequestCount() {
    return requestCount.get();
  }

  /** This is for {@code reset}, which is final. */
  void forgetRequests() {
    requestCount.set(0);
    requests.clear();
  }
}
