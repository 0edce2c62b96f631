package dev.restmapper.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Recordings;
import dev.restmapper.support.Waits;
import dev.restmapper.testing.DiscoveryMockExtension;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesList;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.KubernetesClientTimeoutException;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@link ManifestsIT} cannot show on a real server: outages, limits and costs. */
@Tag("fabric8")
@ExtendWith(DiscoveryMockExtension.class)
class ManifestsTest {
  private static final String API = "example.com/v1";
  private static final String MAP = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";

  DiscoveryMockServer server;
  MappedKubernetesClient client;

  private static String expand(String text) {
    return text.replace("MAP", MAP).replace("; ", "\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 | ''
          0 | '# only a comment; ---; ---'
          0 | --- {apiVersion: v1, kind: List}
          0 | --- {apiVersion: a.io/v1, kind: PlumList, items: null}
          1 | '  apiVersion: v1;   kind: ConfigMap'
          2 | --- [MAP, MAP]
          3 | --- {apiVersion: v1, kind: List, items: [MAP, {apiVersion: v1, kind: List, items: [MAP]}]}; --- MAP
          2 | --- {apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: a}}, MAP]}
          """)
  void listsAreFlattened(int count, String text) {
    assertThat(client.resourceList(expand(text)).items())
        .hasSize(count)
        .allMatch(ConfigMap.class::isInstance);
  }

  @Test
  void anObjectWithANameIsNoList() {
    String text = "--- {apiVersion: a.io/v1, kind: GuestList, metadata: {name: a}, items: [MAP]}";
    assertThat(client.resourceList(expand(text)).items())
        .map(HasMetadata::getKind)
        .containsExactly("GuestList");
  }

  @Test
  void theItemsOfATypedListTakeItsKind() {
    String text = "--- {apiVersion: a.io/v1, kind: PlumList, items: [{metadata: {name: a}}]}";
    HasMetadata parsedByFabric8 = client.getKubernetesSerialization().unmarshal(text);
    for (var list : List.of(client.resourceList(text), client.resourceList(parsedByFabric8))) {
      assertThat(list.items()).containsExactly(Crds.object("a.io/v1", "Plum", null, "a"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {} | document 1 has no apiVersion and no kind
          --- MAP; --- {kind: Pod} | document 2 has no apiVersion
          --- MAP; --- {apiVersion: v1, kind: ""} | document 2 has no kind
          --- MAP; --- just text | document 2 is not an object
          --- MAP; --- {apiVersion: v1, kind: Status} | document 2 is a Status
          --- {apiVersion: v1, kind: List, items: [MAP, {apiVersion: v1}]} | document 1, item 2 has no kind
          --- {apiVersion: a.io/v1, kind: PlumList, items: 7} | document 1 has items that are not a list
          --- MAP; --- {apiVersion: v1, kind: Secret} | item 2 (v1 Secret) has no name
          --- MAP; --- {apiVersion: v1, kind: Secret, metadata: {uid: u, id: i}} | item 2 (v1 Secret) has no name
          '{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a"}} }' | expected
          """)
  void aDocumentThatIsNoObjectIsNamedBeforeAnyRequest(String text, String cause) {
    assertThatThrownBy(() -> client.resourceList(expand(text)).create())
        .hasMessageContaining(cause);
    assertThatThrownBy(() -> client.resourceList(expand(text)).delete())
        .hasMessageContaining(cause);
    assertThat(client.configMaps().list().getItems()).isEmpty();
    assertThat(server.getDiscoveryRequestCount()).isZero();
  }

  @Test
  void aFieldOfTheWrongTypeThrowsWhatFabric8ThrowsAndNamesItsDocument() {
    String json = "{\"apiVersion\":\"v1\",\"kind\":\"Secret\",\"immutable\":\"maybe\"}";
    try (var stock = server.createClient()) {
      for (String text : List.of(json, "--- " + json)) {
        assertThatThrownBy(() -> client.resourceList(text))
            .hasSameClassAs(catchThrowable(() -> stock.resourceList(text)))
            .hasMessageContainingAll("document 1", "immutable");
      }
    }
  }

  @Test
  void anObjectOfAnInstalledKindNeedsANameBeforeAnythingIsWritten() {
    client.resource(Crds.widgets("example.com")).create();
    var manifest =
        client.resourceList(expand("--- MAP; --- {apiVersion: example.com/v1, kind: Widget}"));
    assertThatThrownBy(manifest::create)
        .hasMessageContaining("item 2 (example.com/v1 Widget) has no name");
    assertThat(client.configMaps().list().getItems()).isEmpty();
  }

  @Test
  void aReviewNeedsNoName() {
    assertThat(
            client
                .resourceList(
                    "--- {apiVersion: authorization.k8s.io/v1, kind: SelfSubjectAccessReview, spec: {resourceAttributes: {verb: get}}}")
                .create())
        .hasSize(1);
  }

  @Test
  void aFileFromWindowsIsTheSameAndOtherBytesAreRefused() {
    for (String name : List.of("typed-list.yaml", "stream.json")) {
      String clean = Recordings.text("manifests/" + name).replaceAll("damson|two", "grün");
      String windows = "\uFEFF" + clean.replace("\n", "\r\n");
      for (byte[] bytes : List.of(windows.getBytes(UTF_8), windows.getBytes(UTF_16LE))) {
        assertThat(client.load(new ByteArrayInputStream(bytes)).items())
            .hasSize(2)
            .isEqualTo(client.resourceList(clean).items());
      }
      assertThatThrownBy(() -> client.load(new ByteArrayInputStream(clean.getBytes(ISO_8859_1))))
          .isInstanceOf(KubernetesClientException.class)
          .hasMessageContaining("not UTF-8");
    }
  }

  @Test
  void anOutageIsNotTakenForAKindThatIsGone() {
    var manifest = client.resourceList(Recordings.text("manifests/kind-is-gone.yaml"));
    client.resource(manifest.items().get(0)).create();
    server.makeUnavailable("gone.example.com");
    Stream.<Runnable>of(
            manifest::delete,
            manifest::get,
            () -> manifest.waitUntilCondition(Objects::isNull, 60, SECONDS))
        .forEach(
            verb ->
                assertThatThrownBy(verb::run).isInstanceOf(DiscoveryUnavailableException.class));
    assertThat(client.configMaps().list().getItems()).hasSize(1);
  }

  @Test
  void aMissThatTheReloadLimitRefusesIsNotTakenForAKindThatIsGone() {
    try (var limited =
        MappedKubernetesClient.wrap(
            server.createClient(), options -> options.reloadLimit(1, Duration.ofHours(1)))) {
      limited.mapper().snapshot();
      assertThat(limited.supports(API, "Widget")).isFalse();
      client.resource(Crds.widgets("example.com")).create();
      assertThatThrownBy(limited.resourceList(Crds.object(API, "Widget", null, "a"))::delete)
          .isInstanceOf(DiscoveryUnavailableException.class)
          .hasMessageContaining("reload limit");
    }
  }

  @Test
  void moreGoneKindsThanTheReloadLimitsBurstAreAllProven() {
    var gone = IntStream.range(0, 14).mapToObj(i -> Crds.object(API, "Gone" + i, null, "a"));
    assertThat(client.resourceList(gone.toList()).get()).hasSize(14).containsOnlyNulls();
  }

  @Test
  void inAnOutageAModelClassIsFollowed() {
    server.expect().get().withPath("/apis").andReturn(503, "").always();
    var manifest = client.resourceList(Recordings.text("manifests/model-class-without-crd.yaml"));
    assertThatThrownBy(manifest::create).hasMessageContaining("httproutes");
    assertThat(manifest.get()).map(Objects::isNull).containsExactly(false, true);
    assertThat(manifest.delete()).hasSize(1);
  }

  @Group("example.com")
  @Version("v1")
  public static class Widget extends CustomResource<Void, Void> implements Namespaced {
    private static final long serialVersionUID = 1;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWaitForAnObjectOutlastsTheAbsenceOfItsKind(boolean hasAClass) throws Exception {
    HasMetadata widget = Crds.object(API, "Widget", null, "a");
    if (hasAClass) {
      widget = client.getKubernetesSerialization().convertValue(widget, Widget.class);
    }
    var manifest = client.resourceList(new KubernetesList("v1", List.of(widget), "List", null));
    assertThatThrownBy(() -> manifest.waitUntilCondition(Objects::nonNull, 50, MILLISECONDS))
        .isInstanceOf(KubernetesClientTimeoutException.class)
        .hasMessageContaining("Widget");
    long reads = client.mapper().status().reloads().get("await");
    var waiting =
        CompletableFuture.supplyAsync(
            () -> manifest.waitUntilCondition(Objects::nonNull, 60, SECONDS));
    Waits.until(() -> client.mapper().status().reloads().get("await") > reads);
    try (var other = server.createClient()) {
      other.resource(Crds.widgets("example.com")).create();
      other.resource(manifest.items().get(0)).create();
    }
    assertThat(waiting.get()).map(HasMetadata::getKind).containsExactly("Widget");
  }

  @Test
  void eachKindIsLookedUpOnceHoweverManyItemsItHas() {
    List<HasMetadata> items = new ArrayList<>(List.of(Crds.widgets("example.com")));
    IntStream.range(0, 200).forEach(i -> items.add(Crds.object(API, "Widget", null, "w" + i)));
    var manifest = client.resourceList(items);
    client.mapper().snapshot();
    // A read or a delete asks for the kind in its version, and then in any.
    assertThat(missesOf(manifest::get)).isEqualTo(2);
    assertThat(missesOf(manifest::delete)).isEqualTo(2);
    assertThat(missesOf(() -> assertThat(manifest.resources()).hasSize(201))).isEqualTo(1);
    assertThat(missesOf(manifest::create)).isEqualTo(1);
  }

  private long missesOf(Runnable verb) {
    long before = client.mapper().status().misses();
    verb.run();
    return client.mapper().status().misses() - before;
  }

  @Test
  void aStreamOfResourcesFollowsACrdThatTheCallerWrites() {
    HasMetadata widget = Crds.object(API, "Widget", null, "a");
    assertThat(
            client
                .resourceList(Crds.widgets("example.com"), widget)
                .resources()
                .map(Resource::create))
        .hasSize(2);
  }
}
