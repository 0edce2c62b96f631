package dev.restmapper;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import com.google.common.io.CountingInputStream;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.Recordings;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("fabric8")
class SnapshotsTest {
  private static final ImmutableList<String> API_VERSIONS =
      ImmutableList.of("v1", "v2", "apps/v1", "apps/v1beta1", "a.example.com/v1", "B_b.io/next");
  private static final ImmutableList<String> PLURALS =
      ImmutableList.of("pods", "mice", "Queue-Depth.total", "a\"b", "{x}");
  private static final ImmutableList<String> TEXTS =
      ImmutableList.of("get", "all", "Pod", "}]\"{[,", "\\", "größe 🙂", "a\nb", "a/b");

  /** What {@code saved/0.2.0.json} holds. Neither may ever be changed. */
  private static final DiscoverySnapshot SAVED_BY_0_2_0 =
      DiscoverySnapshot.of(
          List.of(
              mapping("example.com/v2", "Mouse", "mice", true)
                  .singular("rodent")
                  .shortNames(List.of("ms", "mi"))
                  .categories(List.of("all", "pets"))
                  .verbs(List.of("get", "list"))
                  .subresources(List.of("status", "scale"))
                  .build(),
              mapping("v1", "Node", "nodes", false).verbs(List.of("get")).build(),
              mapping("example.com/v1", "Mouse", "mice", true).build(),
              mapping("example.com/v2", "Cat", "cats", false).build()),
          Set.of("example.com/v1", "metrics.k8s.io/v1beta1"));

  private static RestMapping.Builder mapping(
      String apiVersion, String kind, String plural, boolean namespaced) {
    return RestMapping.builder(GroupVersionKind.of(apiVersion, kind), plural, namespaced);
  }

  private static String written(DiscoverySnapshot snapshot) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Snapshots.write(snapshot, out);
    return out.toString(UTF_8);
  }

  private static DiscoverySnapshot read(String text) {
    return Snapshots.read(new ByteArrayInputStream(text.getBytes(UTF_8)));
  }

  private static List<String> some(Random random, List<String> from, int count) {
    return Stream.generate(() -> from.get(random.nextInt(from.size()))).limit(count).toList();
  }

  @Property(seed = "13", tries = 500, shrinking = ShrinkingMode.OFF)
  void anySnapshotSurvivesWithItsOrderAndItsOutages(@ForAll long seed) {
    Random random = new Random(seed);
    Map<Object, RestMapping> mappings = new LinkedHashMap<>();
    for (String apiVersion : some(random, API_VERSIONS, random.nextInt(12))) {
      RestMapping mapping =
          mapping(
                  apiVersion,
                  some(random, TEXTS, 1).get(0),
                  some(random, PLURALS, 1).get(0),
                  random.nextBoolean())
              .singular(String.join("", some(random, TEXTS, random.nextInt(2))))
              .shortNames(some(random, TEXTS, random.nextInt(4)))
              .categories(some(random, TEXTS, random.nextInt(4)))
              .verbs(some(random, TEXTS, random.nextInt(4)))
              .subresources(some(random, TEXTS, random.nextInt(3)))
              .build();
      mappings.put(mapping.gvr(), mapping);
    }
    DiscoverySnapshot snapshot =
        DiscoverySnapshot.of(
            List.copyOf(mappings.values()),
            Set.copyOf(some(random, API_VERSIONS, random.nextInt(3))));
    String text = written(snapshot);
    assertThat(read(text).mappings()).isEqualTo(snapshot.mappings());
    assertThat(read(text).unavailableGroupVersions())
        .isEqualTo(snapshot.unavailableGroupVersions());
    assertThat(written(read(text))).isEqualTo(text);
  }

  @Test
  void aFileThatAnEarlierReleaseWroteOpensWhole() {
    assertThat(read(Recordings.text("saved/0.2.0.json"))).isEqualTo(SAVED_BY_0_2_0);
  }

  @Test
  void theSavedFormIsAnAggregatedDocumentWithTheCoreGroupFirst() {
    assertThat(written(SAVED_BY_0_2_0).lines().skip(1).findFirst().orElseThrow()).contains("nodes");
    String text = written(Snapshots.builtIn("1.34"));
    assertThat(text).doesNotContain("annotations");
    assertThat(Recordings.snapshot(Map.of("/api", text, "/apis", text)))
        .isEqualTo(Snapshots.builtIn("1.34"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.29/aggregated", "1.34/aggregated", "1.34/aggregated-stale"})
  void aServersOwnDocumentsGiveWhatAMapperReads(String folder) {
    Map<String, String> documents = Recordings.aggregated("captures/" + folder);
    assertThat(read(documents.get("/api")).plus(read(documents.get("/apis"))))
        .isEqualTo(Recordings.snapshot(documents));
  }

  @Test
  void aLargeClusterSurvives() {
    DiscoverySnapshot large = read(Recordings.text("scale/apis-3000.json.gz"));
    assertThat(large.mappings()).hasSizeGreaterThan(6000);
    assertThat(read(written(large))).isEqualTo(large);
  }

  @Test
  void aFileSavedOnWindowsIsTheSame() {
    String text = "\uFEFF" + written(SAVED_BY_0_2_0).replace("\n", "\r\n");
    assertThat(read(text)).isEqualTo(SAVED_BY_0_2_0);
    assertThat(Snapshots.read(new ByteArrayInputStream(text.getBytes(UTF_16LE))))
        .isEqualTo(SAVED_BY_0_2_0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          (?s).+ | '' | the file is empty
          (?s).+ | <html> | an HTML page
          (?s).+ | kind: APIGroupDiscoveryList | in place of JSON
          (?s).+ | $0$0 | more text follows
          APIGroupDiscoveryList | APIGroupList | a legacy document
          APIGroupDiscoveryList | APIVersions | a legacy document
          APIGroupDiscoveryList | Status | its kind is "Status"
          k8s.io/v2 | k8s.io/v3 | apidiscovery.k8s.io/v3, which this release does not know
          "items" | "item" | it has no items
          "versions" | "version" | has no versions
          "verbs":\\["get"] | "verbs":{} | damaged
          "version":"v2","res | "version":"v1","res | example.com/v1 twice
          "version":"v2","res | "version":"../v2","res | malformed version
          "cats" | "mice" | mice twice in example.com/v2
          "resource":"cats", | '' | has no name
          "kind":"Cat" | "kin":"Cat" | no kind for cats
          "Cluster" | "cluster" | no scope for nodes in v1
          Stale | stale | neither Current nor Stale
          0,3,2 | 0,3 | positions annotations do not fit
          0,3,2 | 0,3,3 | positions annotations do not fit
          0,3,2 | 0,3,2,4 | positions annotations do not fit
          """)
  void aDamagedFileIsRefusedWithItsCause(String pattern, String replacement, String cause) {
    String damaged = Recordings.text("saved/0.2.0.json").replaceFirst(pattern, replacement);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read(damaged))
        .withMessageContaining(cause);
  }

  @Test
  void aFileThatIsCutAnywhereOrIsNotUnicodeIsRefused() {
    String text = written(SAVED_BY_0_2_0).strip();
    for (int length = 1; length < text.length(); length++) {
      String cut = text.substring(0, length);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> read(cut))
          .withMessageContaining("cut short");
    }
    byte[] latin = text.replace("rodent", "röd").getBytes(ISO_8859_1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Snapshots.read(new ByteArrayInputStream(latin)))
        .withMessageContaining("not UTF-8");
  }

  @Test
  void millionsOfDocumentsAreRefusedOnASmallHeap() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read("{}".repeat(8_000_000)))
        .withMessageContaining("more text follows");
  }

  @Test
  void anEndlessStreamIsRefusedAtTheLimit() {
    CountingInputStream endless =
        new CountingInputStream(
            new InputStream() {
              @Override
              public int read() {
                return ' ';
              }

              @Override
              public int read(byte[] buffer, int offset, int length) {
                Arrays.fill(buffer, offset, offset + length, (byte) ' ');
                return length;
              }
            });
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Snapshots.read(endless))
        .withMessageContaining("32 MiB");
    assertThat(endless.getCount()).isEqualTo((32 << 20) + 1);
  }

  @Test
  void whatCouldNotBeReadBackIsNotWritten() {
    DiscoverySnapshot tooMany =
        DiscoverySnapshot.of(
            List.of(),
            Set.copyOf(IntStream.rangeClosed(0, 20_000).mapToObj(i -> "a.io/v" + i).toList()));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Snapshots.write(tooMany, out))
        .withMessageContaining("limit of 20000 group versions");
    assertThat(out.size()).isZero();
  }

  @Test
  void streamsStayOpenAndTheirFailuresAreNotTakenForDamage() throws IOException {
    OutputStream out = OutputStream.nullOutputStream();
    Snapshots.write(SAVED_BY_0_2_0, out);
    Snapshots.write(SAVED_BY_0_2_0, out);
    out.close();
    assertThatThrownBy(() -> Snapshots.write(SAVED_BY_0_2_0, out))
        .isInstanceOf(UncheckedIOException.class);
    InputStream in = InputStream.nullInputStream();
    in.close();
    assertThatThrownBy(() -> Snapshots.read(in)).isInstanceOf(UncheckedIOException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"v1.30", "1.30.0", "v1.30.3", "v1.30.8-eks-2d5f260", "1.30+", " 1.30\n"})
  void aVersionIsTakenAsClustersReportIt(String version) {
    assertThat(Snapshots.builtIn(version))
        .isEqualTo(Snapshots.builtIn("1.30"))
        .isNotEqualTo(Snapshots.builtIn("1.29"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.27", "1.3", "1.340", "2.34", "", "latest", "../1.34"})
  void aVersionThatIsNotRecordedIsRefusedWithThoseThatAre(String version) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Snapshots.builtIn(version))
        .withMessageContaining("1.25, 1.29, 1.30, 1.31, 1.32, 1.33, 1.34");
  }

  @Test
  void aMissBlamesNoServer() {
    assertThatThrownBy(() -> Snapshots.builtIn("1.34").mappingFor("example.com/v1", "Widget"))
        .isInstanceOf(NoKindMatchException.class)
        .hasMessageContaining("This snapshot has nothing in that group")
        .hasMessageNotContaining("server");
  }

  @Test
  void aMappingIsWholeAsJson() {
    RestMapping mouse = SAVED_BY_0_2_0.mappings().get(0);
    String json = Recordings.JSON.asJson(mouse);
    assertThat(json)
        .isEqualTo(
            """
            {"gvk":{"group":"example.com","version":"v2","kind":"Mouse"},\
            "gvr":{"group":"example.com","version":"v2","resource":"mice"},"namespaced":true,\
            "singular":"rodent","shortNames":["ms","mi"],"categories":["all","pets"],\
            "verbs":["get","list"],"subresources":["status","scale"]}""");
    assertThat(Recordings.JSON.unmarshal(json, RestMapping.class)).isEqualTo(mouse);
  }
}
