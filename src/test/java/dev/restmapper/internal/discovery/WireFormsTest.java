package dev.restmapper.internal.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.Wire;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.Recordings;
import dev.restmapper.support.SimulatedServer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WireFormsTest {
  private static final String ODD = "captures/1.34/aggregated-stale";

  @ParameterizedTest
  @ValueSource(strings = {"1.29", "1.34"})
  void bothFormsGiveTheSameMappings(String version) {
    assertThat(
            Recordings.snapshot(Recordings.aggregated("captures/" + version + "/aggregated"))
                .mappings())
        .hasSizeGreaterThan(50)
        .containsExactlyInAnyOrderElementsOf(
            Recordings.snapshot(Recordings.legacy("captures/" + version)).mappings());
  }

  @Test
  void subresourcesNeverAnswerAKind() {
    DiscoverySnapshot snapshot = Recordings.snapshot(Recordings.legacy("captures/1.25"));
    assertThat(snapshot.find(GroupVersionKind.of("apps/v1", "Scale"))).isEmpty();
    assertThat(snapshot.mappingFor("v1", "Binding").gvr().resource()).isEqualTo("bindings");
    assertThat(snapshot.mappingFor("apps/v1", "Deployment").subresources())
        .containsOnly("scale", "status");
    assertThat(snapshot.singularOf("mice")).isEqualTo("rodent");
  }

  @Test
  void extensionServersOdditiesAreSurvived() {
    DiscoverySnapshot snapshot = Recordings.snapshot(Recordings.aggregated(ODD));
    assertThat(snapshot.unavailableGroupVersions())
        .singleElement()
        .asString()
        .startsWith("missing.agg.example.com/");
    List<RestMapping> odd =
        snapshot.mappings().stream()
            .filter(m -> m.gvk().group().equals("odd.agg.example.com"))
            .toList();
    assertThat(odd)
        .extracting(m -> m.gvr().resource())
        .contains("Queue-Depth.total")
        .doesNotContain("pods");
    assertThat(odd).allMatch(m -> snapshot.mappingFor(m.gvr()).equals(m));
  }

  private static DiscoverySnapshot withWidgets(String list) {
    Map<String, String> bodies = Recordings.legacy("captures/1.34");
    bodies.compute("/apis/example.com/v1", (path, old) -> list);
    return Recordings.snapshot(bodies);
  }

  @Test
  void aSubresourceMayComeFirstOrHaveNoParent() {
    RestMapping thing =
        withWidgets(
                """
        {"kind":"APIResourceList","resources":[null,
          {"name":"things/status","kind":"Thing","namespaced":false},
          {"name":"orphans/status","kind":"Thing","namespaced":false},
          {"name":"../things","kind":"Thing","namespaced":false},
          {"name":"things","kind":"Thing","namespaced":true,"verbs":null}]}""")
            .mappingFor("example.com/v1", "Thing");
    assertThat(thing)
        .isEqualTo(
            RestMapping.builder(thing.gvk(), "things", true)
                .subresources(Set.of("status"))
                .build());
  }

  @Test
  void aVersionThatIsEmptyOrGoneIsNoError() {
    for (String list :
        Arrays.asList(
            null,
            "{\"kind\":\"APIResourceList\",\"resources\":null}",
            "{\"kind\":\"APIResourceList\",\"resources\":[]}")) {
      DiscoverySnapshot snapshot = withWidgets(list);
      assertThat(snapshot.unavailableGroupVersions()).isEmpty();
      assertThat(snapshot.find(GroupVersionKind.of("example.com/v1", "Widget"))).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{}",
        "<html>",
        "{\"kind\":\"Status\"}",
        "{\"kind\":\"APIResourceList\",\"resources\":[{\"name\":\"things\",\"kind\":\"Thing\"}]}"
      })
  void aDamagedVersionIsUnavailableAndNoScopeIsGuessed(String list) {
    assertThat(withWidgets(list).unavailableGroupVersions()).containsExactly("example.com/v1");
  }

  @Test
  void aListedNameThatIsUnsafeReachesNoUrl() {
    SimulatedServer server = new SimulatedServer();
    server.aggregated = false;
    server.override =
        path ->
            !path.equals("/apis")
                ? null
                : SimulatedServer.reply(
                    200,
                    """
        {"kind":"APIGroupList","groups":[{"name":"..","versions":[{"version":"v1"}]},{"name":"a/b","versions":[{"version":"v1"}]},
          {"name":"apps","versions":[{"version":"v1?x"},{"version":"v1"}]}]}""");
    Recordings.read(server);
    assertThat(server.takeRequests()).containsExactly("/api", "/apis", "/api/v1", "/apis/apps/v1");
  }

  @Provide
  Arbitrary<String> damage() {
    return Arbitraries.of(
        "",
        "null",
        "[]",
        "{}",
        "[null]",
        "0",
        "true",
        "\"\"",
        "\"a/b\"",
        "\"..\"",
        "[[]]",
        "\"\\u0000\"",
        "{",
        "]",
        ",");
  }

  /** Any other exception would be a fault in the parser. */
  @Property(seed = "7", tries = 600)
  void aDamagedDocumentGivesASnapshotOrAReadFailure(
      @ForAll @IntRange(max = 4) int document,
      @ForAll @IntRange(max = 1_000_000) int place,
      @ForAll("damage") String damage,
      @ForAll @IntRange(max = 9) int how) {
    Map<String, String> bodies = new HashMap<>(document < 2 ? AGGREGATED : LEGACY);
    String path = List.of("/api", "/apis", "/api", "/apis", "/apis/example.com/v1").get(document);
    String body = bodies.get(path);
    var values = VALUE.matcher(body).results().toList();
    var value = values.get(place % values.size());
    bodies.put(
        path,
        body.substring(0, value.start()) + (how == 0 ? "" : damage + body.substring(value.end())));

    ReadResult reading = Recordings.read(bodies);
    if (reading.error() == null) {
      DiscoverySnapshot snapshot = reading.catalog().snapshot();
      assertThat(how).as("a truncated root is an error").matches(h -> h > 0 || document == 4);
      assertThat(snapshot.mappings()).allMatch(m -> snapshot.mappingFor(m.gvr()).equals(m));
    } else {
      assertThat(reading.error()).isInstanceOf(ReadFailure.class).hasMessageContaining(path);
    }
  }

  private static final Pattern VALUE =
      Pattern.compile("(?<=[:\\[,])(\"[^\"]*\"(?!:)|true|false|\\[[^\\[\\]]*]|\\{[^{}]*})");
  private static final ImmutableMap<String, String> AGGREGATED =
      ImmutableMap.copyOf(Recordings.aggregated(ODD));
  private static final ImmutableMap<String, String> LEGACY =
      ImmutableMap.copyOf(Recordings.legacy("captures/1.34"));

  @Test
  void nativeImageMetadataListsEveryWireClass() {
    String metadata =
        Recordings.text(
            "META-INF/native-image/dev.restmapper/kubernetes-restmapper/reflect-config.json");
    assertThat(Wire.class.getDeclaredClasses())
        .isNotEmpty()
        .allMatch(type -> metadata.contains('"' + type.getName() + '"'));
  }
}
