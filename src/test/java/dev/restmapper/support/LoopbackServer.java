package dev.restmapper.support;

import static com.google.common.base.Strings.nullToEmpty;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPOutputStream;

/** Serves fixed documents over real HTTP, with ETags and gzip, unless a fault is set. */
public final class LoopbackServer implements AutoCloseable {
  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  public final Map<String, String> bodies = new ConcurrentHashMap<>();
  public final Queue<HttpExchange> exchanges = new ConcurrentLinkedQueue<>();
  public final AtomicInteger bodiesSent = new AtomicInteger();
  public volatile HttpHandler fault;
  public volatile boolean recording = true;

  private final Map<String, byte[]> compressed = new ConcurrentHashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  public LoopbackServer(Map<String, String> documents) throws IOException {
    bodies.putAll(documents);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext(
        "/",
        exchange -> {
          if (recording) {
            exchanges.add(exchange);
          }
          HttpHandler handler = fault;
          (handler == null ? (HttpHandler) this::serve : handler).handle(exchange);
        });
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  public List<String> paths() {
    return exchanges.stream().map(exchange -> exchange.getRequestURI().toString()).toList();
  }

  public void serve(HttpExchange exchange) throws IOException {
    String body = bodies.get(exchange.getRequestURI().getPath());
    if (body == null) {
      send(exchange, 404, "404 page not found".getBytes(UTF_8));
      return;
    }
    String etag = "\"" + body.hashCode() + "\"";
    exchange.getResponseHeaders().set("ETag", etag);
    if (etag.equals(exchange.getRequestHeaders().getFirst("If-None-Match"))) {
      send(exchange, 304, new byte[0]);
      return;
    }
    bodiesSent.incrementAndGet();
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    if (nullToEmpty(exchange.getRequestHeaders().getFirst("Accept-Encoding")).contains("gzip")) {
      exchange.getResponseHeaders().set("Content-Encoding", "gzip");
      send(exchange, 200, compressed.computeIfAbsent(body, text -> gzip(text, 1)));
    } else {
      send(exchange, 200, body.getBytes(UTF_8));
    }
  }

  public static void send(HttpExchange exchange, int code, byte[] body) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(code, body.length == 0 ? -1 : body.length);
      if (body.length > 0) {
        exchange.getResponseBody().write(body);
      }
    }
  }

  public static byte[] gzip(String text, int times) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    byte[] piece = text.getBytes(UTF_8);
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      for (int i = 0; i < times; i++) {
        out.write(piece);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }
}
