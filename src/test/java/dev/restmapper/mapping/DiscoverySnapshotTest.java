package dev.restmapper.mapping;

import static dev.restmapper.support.SimulatedServer.DEPLOYMENT;
import static dev.restmapper.support.SimulatedServer.POD;
import static dev.restmapper.support.SimulatedServer.WIDGET;
import static dev.restmapper.support.SimulatedServer.kind;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.restmapper.support.Crds;
import dev.restmapper.support.Recordings;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DiscoverySnapshotTest {
  private static final DiscoverySnapshot CLUSTER =
      Recordings.snapshot(Recordings.aggregated("conformance"));

  @ParameterizedTest
  @CsvSource({
    "policy/v1beta1, PodDisruptionBudget, It is served in policy/v1.",
    "apps/v1, deployment, Did you mean apps/v1 Deployment?",
    "apps/v1, Deploymnet, Did you mean apps/v1 Deployment?",
    "apps/v1, deployments, Did you mean apps/v1 Deployment?",
    "v1, Deployment, Did you mean apps/v1 Deployment or",
    "absent.example.com/v1, Zzyzx, is its CRD missing?"
  })
  void aMissSaysWhatIsNear(String apiVersion, String kind, String hint) {
    NoKindMatchException e =
        catchThrowableOfType(
            NoKindMatchException.class, () -> CLUSTER.mappingFor(apiVersion, kind));
    assertThat(e).hasMessageContaining(apiVersion + " " + kind).hasMessageContaining(hint);
    assertThat(e.getCode()).isNotEqualTo(404);
    assertThat(e.retryAfter()).isEmpty();
  }

  @Test
  void aMistypedNameIsSuggested() {
    assertThatThrownBy(() -> CLUSTER.resolve("confgimaps"))
        .hasMessageContaining("Did you mean v1 configmaps");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "/",
        "/v1",
        "apps/",
        "a/b/c",
        "../v1",
        "apps/..",
        "apps/v1?x=1",
        "a b/v1",
        "apps/v1\n",
        "apps%2F/v1"
      })
  void aMalformedApiVersionIsRefused(String apiVersion) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CLUSTER.mappingFor(apiVersion, "Pod"))
        .withMessageContaining("Malformed apiVersion")
        .withMessageNotContaining("\n");
  }

  @Test
  void emptyNamesAndNullsAreRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> CLUSTER.find(new GroupKind("apps", "")));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CLUSTER.find(new GroupVersionKind("apps", "", "Deployment")));
    assertThatIllegalArgumentException().isThrownBy(() -> CLUSTER.resolve(""));
    assertThatIllegalArgumentException().isThrownBy(() -> CLUSTER.category(""));
    assertThatNullPointerException().isThrownBy(() -> CLUSTER.mappingFor("v1", null));
    assertThatNullPointerException().isThrownBy(() -> CLUSTER.find((GroupVersionKind) null));
    assertThatNullPointerException().isThrownBy(() -> CLUSTER.resolve(null));
  }

  @Test
  void aMissKeepsItsMessageWhenItIsSerialized() throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(catchThrowable(() -> CLUSTER.resolve("absent")));
    }
    try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
      assertThat((Throwable) in.readObject()).hasMessageStartingWith("No resource matches");
    }
  }

  @Test
  void usersTextStaysOnOneShortLine() {
    String message =
        catchThrowable(() -> CLUSTER.resolve("a\r\nb" + "x".repeat(100_000))).getMessage();
    assertThat(message).doesNotContain("\n", "\r").hasSizeLessThan(500);
  }

  @Test
  void kindsComeFromObjectsAndClasses() {
    assertThat(GroupVersionKind.of(Deployment.class))
        .isEqualTo(DEPLOYMENT.gvk())
        .isEqualTo(GroupVersionKind.of(new Deployment()));
    assertThat(GroupVersionKind.of(Pod.class).apiVersion()).isEqualTo("v1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> GroupVersionKind.of(String.class))
        .withMessageContaining("@Group");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> GroupVersionKind.of(new GenericKubernetesResource()))
        .withMessageContaining("apiVersion");
  }

  @Test
  void resultsAreTheSameInTurkish() {
    Locale before = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag("tr-TR"));
    try {
      DiscoverySnapshot old = Recordings.snapshot(Recordings.legacy("captures/1.25"));
      assertThat(old.resolve("INGRESSES").singular()).isEqualTo("ingress");
      assertThat(old.resolve("Ingress").gvk().kind()).isEqualTo("Ingress");
    } finally {
      Locale.setDefault(before);
    }
  }

  @Test
  void theResourceWithMoreVerbsAnswersAKind() {
    var gvk = GroupVersionKind.of("template.openshift.io/v1", "Template");
    RestMapping processed =
        RestMapping.builder(gvk, "processedtemplates", true)
            .singular("processedtemplate")
            .verbs(List.of("create"))
            .build();
    RestMapping templates =
        RestMapping.builder(gvk, "templates", true).verbs(List.of("create", "get")).build();
    for (List<RestMapping> order :
        List.of(List.of(processed, templates), List.of(templates, processed))) {
      DiscoverySnapshot snapshot = DiscoverySnapshot.of(order);
      assertThat(snapshot.mappingFor(gvk.apiVersion(), "Template")).isEqualTo(templates);
      assertThat(snapshot.mappingsFor(gvk.groupKind())).containsExactly(templates);
      assertThat(snapshot.mappingFor(processed.gvr())).isEqualTo(processed);
    }
  }

  @Test
  void anExactResourceTakesNoSingularOrWildcard() {
    for (var gvr :
        List.of(
            new GroupVersionResource("apps", "v1", "deployment"),
            new GroupVersionResource("", "v1", "deployments"),
            new GroupVersionResource("apps", "v1", "Deployments"))) {
      assertThatThrownBy(() -> CLUSTER.mappingFor(gvr))
          .isInstanceOf(NoResourceMatchException.class);
    }
  }

  @Test
  void resolveAllShowsWhatElseANameCouldMean() {
    assertThat(CLUSTER.resolveAll("events"))
        .extracting(m -> m.gvr().group())
        .containsExactly("", "events.k8s.io");
    assertThat(CLUSTER.resolveAll("cm"))
        .extracting(m -> m.gvk().kind())
        .containsExactly("ConfigMap", "Canary");
    assertThat(CLUSTER.resolveAll("deploy.apps"))
        .extracting(m -> m.gvr().group())
        .containsExactly("apps");
    assertThat(CLUSTER.resolveAll("deploy.app"))
        .extracting(m -> m.gvr().group())
        .containsExactly("apps", "apps.example.com");
  }

  @Test
  void aMissInAnUnavailableVersionIsNotAnAbsence() {
    DiscoverySnapshot snapshot =
        DiscoverySnapshot.of(
            List.of(POD, WIDGET, kind("example.com.test", "v1", "Thing")),
            Set.of("example.com/v1"));
    assertThat(snapshot.mappingFor(WIDGET.gvk())).isEqualTo(WIDGET);
    assertThat(snapshot.find(GroupVersionKind.of("example.com/v2", "Thing"))).isEmpty();
    List<Runnable> unknown =
        List.of(
            () -> snapshot.find(GroupVersionKind.of("example.com/v1", "Thing")),
            () -> snapshot.find(new GroupKind("example.com", "Thing")),
            () -> snapshot.mappingFor(new GroupKind("example.com", "Thing"), "v2", "v1"),
            () -> snapshot.mappingFor(new GroupVersionResource("example.com", "v1", "things")),
            // A longer group must not answer for the one that cannot be read.
            () -> snapshot.resolve("things.example.com"),
            () -> snapshot.kindFor(new GroupVersionResource("example.com", "", "things")),
            () -> snapshot.resolve("others.example"));
    unknown.forEach(
        lookup ->
            assertThatThrownBy(lookup::run).isInstanceOf(DiscoveryUnavailableException.class));
    assertThatThrownBy(() -> snapshot.resolve("others"))
        .isInstanceOf(NoMatchException.class)
        .hasMessageContaining("could not be read: example.com/v1");
  }

  @Test
  void firstHitFallsThroughOnlyOnANoMatch() {
    DiscoverySnapshot pods = DiscoverySnapshot.of(List.of(POD));
    RestMapper chain = RestMapper.firstHit(pods, CLUSTER);
    assertThat(chain.resolveAll("pods")).containsExactly(POD);
    assertThat(chain.find(DEPLOYMENT.gvk())).contains(CLUSTER.mappingFor(DEPLOYMENT.gvk()));
    assertThat(chain.category("all")).isEqualTo(CLUSTER.category("all"));
    assertThatThrownBy(() -> chain.mappingFor(WIDGET.gvk()))
        .isInstanceOf(NoKindMatchException.class);
    RestMapper broken =
        RestMapper.firstHit(DiscoverySnapshot.of(List.of(), Set.of("apps/v1")), CLUSTER);
    assertThatThrownBy(() -> broken.find(DEPLOYMENT.gvk()))
        .isInstanceOf(DiscoveryUnavailableException.class);
    assertThatIllegalArgumentException().isThrownBy(RestMapper::firstHit);
  }

  @Test
  void badInputNamesItsCause() {
    CustomResourceDefinition crd = Crds.widgets("example.com");
    crd.getSpec().setScope(null);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> DiscoverySnapshot.fromCrds(List.of(crd)))
        .withMessageContainingAll("widgets.example.com", "scope");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                DiscoverySnapshot.of(
                    List.of(POD, RestMapping.builder(POD.gvk(), "pods", false).build())))
        .withMessageContaining("v1 pods");
    assertThat(DiscoverySnapshot.of(List.of(POD, POD)).mappings()).containsExactly(POD);
  }
}
