package dev.restmapper.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import dev.restmapper.internal.wire.ApiPath;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.LoopbackServer;
import dev.restmapper.support.ServedDocuments;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Many custom objects, served on loopback from bytes that are ready, so that the time is the
 * client's. Thirty share an app label, twenty an owner and forty a node, however many there are.
 */
final class Widgets implements AutoCloseable {
  static final CustomResourceDefinition CRD = Crds.widgets("bench.example.com");
  static final RestMapping MAPPING = Crds.mapping(CRD);
  static final int NAMESPACES = 50;

  private static final int BLOCK = 500;
  private static final Pattern CONTINUE = Pattern.compile("continue=(\\d+)");

  /** What a server adds to such an object when it is applied. */
  private static final String SERVERS_FIELDS =
      """
      "creationTimestamp":"2026-01-01T00:00:00Z","generation":1,"resourceVersion":"%d","uid":"%s",\
      "managedFields":[{"apiVersion":"bench.example.com/v1","fieldsType":"FieldsV1","fieldsV1":\
      {"f:metadata":{"f:annotations":{"f:example.com/revision":{}},"f:labels":{"f:app":{},"f:team":{},"f:tier":{}},\
      "f:ownerReferences":{"k:{\\"uid\\":\\"%s\\"}":{}}},"f:spec":{".":{},"f:env":{},"f:image":{},"f:node":{},\
      "f:ports":{},"f:replicas":{}}},"manager":"fabric8","operation":"Apply","time":"2026-01-01T00:00:00Z"}],\
      """;

  final KubernetesClient client;
  private final LoopbackServer server = new LoopbackServer(Map.of());
  private final List<byte[]> blocks;

  Widgets(int count) throws IOException {
    blocks =
        IntStream.range(0, count / BLOCK)
            .mapToObj(
                block ->
                    IntStream.range(block * BLOCK, (block + 1) * BLOCK)
                        .mapToObj(
                            i -> json(i, SERVERS_FIELDS.formatted(i + 1, uid("w" + i), owner(i))))
                        .collect(Collectors.joining(","))
                        .getBytes(UTF_8))
            .toList();
    server.recording = false;
    server.fault = this::serve;
    client = Clients.of(Clients.config(server.url()).withOnlyHttpWatches(true));
  }

  static String app(int i) {
    return "app-" + i / 30;
  }

  static String owner(int i) {
    return uid("owner" + i / 20);
  }

  static String node(int i) {
    return "node-" + i / 40;
  }

  private static String uid(String name) {
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
  }

  static String json(int i, String serversFields) {
    return String.format(
        Locale.ROOT,
        """
        {"apiVersion":"bench.example.com/v1","kind":"Widget","metadata":{%s"name":"widget-%d","namespace":"team-%d",\
        "annotations":{"example.com/revision":"%d"},"labels":{"app":"%s","team":"t%d","tier":"web"},\
        "ownerReferences":[{"apiVersion":"apps/v1","controller":true,"kind":"ReplicaSet","name":"owner-%d","uid":"%s"}]},\
        "spec":{"env":[{"name":"MODE","value":"live"},{"name":"SHARD","value":"%d"}],"image":"example/widget:1.%d",\
        "node":"%s","ports":[{"name":"http","port":8080}],"replicas":3}}\
        """,
        serversFields,
        i,
        i / 20 % NAMESPACES,
        i % 7,
        app(i),
        i % 10,
        i / 20,
        owner(i),
        i,
        i % 9,
        node(i));
  }

  int bytesOfOne() {
    return blocks.get(0).length / BLOCK;
  }

  private void serve(HttpExchange exchange) throws IOException {
    ApiPath path = ApiPath.parse(exchange.getRequestURI().getPath());
    String query = String.valueOf(exchange.getRequestURI().getQuery());
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    if (path.resource().isEmpty()) {
      String body = ServedDocuments.body(path, List.of(MAPPING), Set.of(), true).orElseThrow();
      LoopbackServer.send(exchange, 200, body.getBytes(UTF_8));
    } else if (query.contains("watch=true")) {
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().flush();
    } else {
      Matcher token = CONTINUE.matcher(query);
      int first = token.find() ? Integer.parseInt(token.group(1)) : 0;
      list(exchange, first, query.contains("limit=" + BLOCK) ? first + 1 : blocks.size());
    }
  }

  private void list(HttpExchange exchange, int first, int end) throws IOException {
    exchange.sendResponseHeaders(200, 0);
    try (OutputStream out = exchange.getResponseBody()) {
      out.write("{\"apiVersion\":\"bench.example.com/v1\",\"items\":[".getBytes(UTF_8));
      for (int block = first; block < end; block++) {
        out.write((block == first ? "" : ",").getBytes(UTF_8));
        out.write(blocks.get(block));
      }
      out.write(
          "],\"kind\":\"WidgetList\",\"metadata\":{\"continue\":\"%s\",\"resourceVersion\":\"999999\"}}"
              .formatted(end < blocks.size() ? end : "")
              .getBytes(UTF_8));
    }
  }

  @Override
  public void close() {
    client.close();
    server.close();
  }
}
