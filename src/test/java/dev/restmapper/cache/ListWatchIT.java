package dev.restmapper.cache;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.WatchState;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.FaultProxy;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Logs;
import dev.restmapper.support.Recordings;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.RequestConfig;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The list-and-watch on each HTTP client and each server. */
@Tag("http")
@Tag("any-server")
class ListWatchIT extends OnARealServer {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  /** Lacks the field colour, and has a default that the server does not know. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public static final class LossySpec {
    public int size;
    public String mode = "a Java default";
  }

  @Group("typed.example.com")
  @Version("v1")
  public static final class Lossy extends CustomResource<LossySpec, Void> implements Namespaced {
    private static final long serialVersionUID = 1L;
  }

  ListWatchIT() {
    super(server);
  }

  private long count(String part) {
    return requests.stream().filter(request -> request.contains(part)).count();
  }

  @ParameterizedTest
  @CsvSource({"typed.example.com, Lossy", "gateway.networking.k8s.io, HTTPRoute"})
  void aRegisteredClassChangesNoEvent(String typedGroup, String kind) {
    CustomResourceDefinition typed = Crds.of(typedGroup, kind, "things", true, "v1");
    typed.getMetadata().setAnnotations(Map.of("api-approved.kubernetes.io", "unapproved, a test"));
    Crds.install(admin, typed);
    open("admin", options -> options);
    client.getKubernetesSerialization().registerKubernetesResource(Lossy.class);
    GroupKind registered = new GroupKind(typedGroup, kind);
    assertThat(cache.list(registered)).isEmpty();
    String spec = "{\"colour\":\"red\",\"hostnames\":[],\"nothing\":{},\"size\":1}";
    GenericKubernetesResource object = Crds.object(typedGroup + "/v1", kind, "a", "one");
    object.setAdditionalProperty("spec", Recordings.JSON.unmarshal(spec, Map.class));
    admin
        .genericKubernetesResources(Crds.mapping(typed).toContext())
        .resource(object)
        .serverSideApply();
    Waits.until(() -> cache.count(registered) == 1);
    assertThat(Recordings.JSON.asJson(cache.list(registered).get(0).<Object>get("spec")))
        .isEqualTo(spec);
  }

  @Test
  void textThatIsNotAsciiStaysIntactInAListAndInAnEvent() {
    String text = "größe ✓ 日本語 🙂 \"}\\ ".repeat(20_000);
    installWithObjects();
    apply("a", "listed", object -> object.setAdditionalProperty("text", text));
    open(server.config("admin"), options -> options);
    assertThat(cache.count(widget)).isEqualTo(4);
    apply("a", "watched", object -> object.setAdditionalProperty("text", text));
    Waits.until(() -> cache.count(widget) == 5);
    for (String name : List.of("listed", "watched")) {
      assertThat(text.equals(cache.get(widget, "a", name).orElseThrow().get("text"))).isTrue();
    }
    assertThat(requests).hasSize(2);
  }

  @Test
  void nobodyNoticesARenewal() {
    installWithObjects();
    Interceptor shortWatches =
        new Interceptor() {
          @Override
          public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
            String url = request.uri().toString();
            requests.add(url);
            builder.uri(URI.create(url.replaceFirst("timeoutSeconds=\\d+", "timeoutSeconds=2")));
          }
        };
    client = Clients.intercepted(server.config("admin").build(), shortWatches);
    mapper.close();
    mapper = DynamicRestMapper.builder(client).watchCrds().build();
    cache = DynamicResourceCache.builder(client, mapper).syncTimeout(Duration.ZERO).build();
    cache.subscribe(widget, events);
    awaitState(CacheState.SYNCED);
    Waits.until(() -> mapper.status().watchState() == WatchState.ACTIVE);
    requests.clear();
    try (Logs logs = new Logs()) {
      while (count("/widgets?") < 2 || count("/customresourcedefinitions?") < 2) {
        assertThat(cache.count(widget)).isEqualTo(3);
        assertThat(mapper.status().watchState()).isEqualTo(WatchState.ACTIVE);
      }
      assertThat(logs.warnings()).isEmpty();
    }
    assertThat(count("limit=")).isZero();
    Crds.put(admin, crd, "a", "last");
    events.expect("add a/w v1", "add b/w v1", "add c/w v1", "add a/last v1");
  }

  @Test
  void aConnectionThatGoesSilentIsReplaced() {
    installWithObjects();
    try (FaultProxy proxy = new FaultProxy(server.port())) {
      // Over HTTP/2, OkHttp would send the next watch down the same connection until a ping fails.
      Config config =
          server
              .config("admin")
              .withMasterUrl("https://127.0.0.1:" + proxy.port())
              .withHttp2Disable(true)
              .withRequestTimeout(3000)
              .build();
      open(new ConfigBuilder(config), options -> options);
      cache.subscribe(widget, events);
      events.expect("add a/w v1", "add b/w v1", "add c/w v1");
      awaitState(CacheState.SYNCED);
      proxy.silenceConnections();
      admin.resource(Crds.object(group + "/v1", "Widget", "a", "w")).delete();
      clock.skip(Duration.ofSeconds(80));
      events.expect("delete a/w v1");
      assertThat(count("limit=500")).isOne();
    }
  }

  @Test
  void aConnectionThatBreaksIsReplaced() {
    installWithObjects();
    try (FaultProxy proxy = new FaultProxy(server.port())) {
      open(
          server.config("admin").withMasterUrl("https://127.0.0.1:" + proxy.port()),
          options -> options);
      assertThat(cache.count(widget)).isEqualTo(3);
      proxy.refuse(true);
      proxy.refuse(false);
      cache.awaitWrite(apply("a", "later", object -> {}));
      assertThat(cache.count(widget)).isEqualTo(4);
    }
  }

  @Test
  void cachesOnDerivedClientsShareAMapperButNotTheirRights() {
    installWithObjects();
    String user = server.newUser();
    server.grant(user, "a", group, "list", "watch");
    open("admin", options -> options);
    assertThat(cache.list(widget)).hasSize(3);
    RequestConfig asUser =
        new RequestConfigBuilder(client.getConfiguration().getRequestConfig())
            .withImpersonateUsername(user)
            .build();
    KubernetesClient users = client.newClient(asUser).adapt(KubernetesClient.class);
    try (var own =
        DynamicResourceCache.builder(users, mapper).idleTimeout(Duration.ofMinutes(10)).build()) {
      assertThat(own.list(widget, "a")).hasSize(1);
      assertRefused(() -> own.list(widget, "b"), CacheState.DENIED, "HTTP 403");
    }
    cache.awaitWrite(apply("b", "later", object -> {}));
    assertThat(cache.list(widget)).hasSize(4);
  }

  @Test
  void aWatchThatIsForbiddenIsARefusal() {
    installWithObjects();
    String user = server.newUser();
    server.grant(user, null, group, "list");
    open(server.config(user), options -> options);
    assertRefused(() -> cache.list(widget), CacheState.DENIED, "may not watch");
  }

  @Test
  void threeHundredWatchesLeaveRoomForTheUsersOwnCalls() {
    installWithObjects();
    // A namespace costs the client the same as a kind, and costs the server far less.
    String[] namespaces = IntStream.range(0, 300).mapToObj(i -> "n" + i).toArray(String[]::new);
    open(server.config("admin"), options -> options.onlyNamespaces(namespaces));
    assertThat(client.getHttpClient().getClass().getName())
        .contains(System.getProperty("http", "vertx"));
    assertThat(cache.warmUp(widget).get(widget).namespaces()).hasSize(300);
    Waits.until(() -> server.openWatches(group, "widgets") == 300);
    assertThat(client.namespaces().withName("a").get()).isNotNull();
    assertThat(cache.getDirect(widget, "a", "w")).isPresent();
    cache.close();
    Waits.until(() -> server.openWatches(group, "widgets") == 0);
    assertThat(client.namespaces().withName("a").get()).isNotNull();
  }
}
