package dev.restmapper.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Events;
import dev.restmapper.support.LoopbackServer;
import dev.restmapper.support.Recordings;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A reply that has arrived but is not yet read may have left its connection to the user. */
@Tag("http")
class DroppedRepliesTest {
  private static final GroupKind POD = new GroupKind("", "Pod");

  /** More than the connections that a mapper and a cache leave idle. */
  private static final int USERS_CALLS = 4;

  private final CompletableFuture<AsyncBody> unread = new CompletableFuture<>();
  private final Queue<HttpExchange> usersCalls = new ConcurrentLinkedQueue<>();
  private volatile String urlToLeaveUnread;
  private LoopbackServer server;
  private KubernetesClient client;

  @BeforeEach
  void start() throws IOException {
    server = new LoopbackServer(Recordings.aggregated("captures/1.34/aggregated"));
    server.fault = this::serve;
    Interceptor slowReader =
        new Interceptor() {
          @Override
          public AsyncBody.Consumer<List<ByteBuffer>> consumer(
              AsyncBody.Consumer<List<ByteBuffer>> consumer, HttpRequest request) {
            return (bytes, body) -> {
              if (!request.uri().toString().matches(urlToLeaveUnread) || !unread.complete(body)) {
                consumer.consume(bytes, body);
              }
            };
          }
        };
    var config = Clients.config(server.url());
    client = Clients.intercepted(config.withRequestRetryBackoffLimit(0).build(), slowReader);
  }

  @AfterEach
  void stop() {
    client.close();
    server.close();
  }

  private void serve(HttpExchange exchange) throws IOException {
    switch (exchange.getRequestURI().getPath()) {
      case "/users-own" -> usersCalls.add(exchange);
      case "/api/v1/pods" -> {
        String list = "{\"kind\":\"PodList\",\"metadata\":{\"resourceVersion\":\"1\"}}";
        LoopbackServer.send(exchange, 200, list.getBytes(UTF_8));
      }
      default -> server.serve(exchange);
    }
  }

  @Test
  void closingAMapperBreaksNoCallOfTheUsers() throws IOException {
    urlToLeaveUnread = ".*/apis";
    try (var mapper = DynamicRestMapper.builder(client).timeout(Duration.ofMinutes(1)).build()) {
      mapper.subscribe(change -> {});
      assertUsersCallsOutlive(mapper::close);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {".*limit=500.*", ".*watch=true.*"})
  void stoppingAKindBreaksNoCallOfTheUsers(String url) throws IOException {
    urlToLeaveUnread = url;
    try (var mapper = DynamicRestMapper.create(client);
        var cache = DynamicResourceCache.builder(client, mapper).build()) {
      cache.subscribe(POD, new Events());
      assertUsersCallsOutlive(() -> cache.stop(POD));
    }
  }

  private void assertUsersCallsOutlive(Runnable drop) throws IOException {
    Waits.until(unread::isDone);
    HttpClient http = client.getHttpClient();
    HttpRequest own = http.newHttpRequestBuilder().uri(server.url() + "/users-own").build();
    var replies =
        Stream.generate(() -> http.sendAsync(own, String.class)).limit(USERS_CALLS).toList();
    Waits.until(() -> usersCalls.size() == USERS_CALLS);

    drop.run();
    Waits.until(() -> unread.join().done().isDone());

    for (HttpExchange call : usersCalls) {
      LoopbackServer.send(call, 200, "done".getBytes(UTF_8));
    }
    assertThat(replies).allSatisfy(reply -> assertThat(reply.join().body()).isEqualTo("done"));
    assertThat(unread.join().done()).isCompleted();
  }
}
