package dev.restmapper.apply;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.support.Crds;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.KubernetesClientTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code awaitReady}. The tests play the controllers. */
abstract class WaitingContract extends OnAServer {
  private static final Duration LONG = Duration.ofMinutes(1);
  private static final String WATCH = "GET .*/widgets\\?.*watch=true.*";

  private void setCondition(String widget, String type, String status) {
    patchStatus(
        widget(widget),
        "{'conditions': [{'type': '%s', 'status': '%s', 'message': 'says %s'}]}"
            .formatted(type, status, widget));
  }

  private void applyUnready(String... names) {
    apply(
        Stream.concat(Stream.of(crd), Stream.of(names).map(this::widget))
            .toArray(HasMetadata[]::new));
    Stream.of(names).forEach(name -> setCondition(name, "Ready", "False"));
    traffic.requests.clear();
  }

  @Test
  void aSetThatIsReadyOrWasNeverAppliedNeedsNoWatch() {
    set.awaitReady(Duration.ZERO);
    apply(configMap("a"));
    set.awaitReady(LONG);
    assertThat(traffic.matching(".*watch=true.*")).isEmpty();
  }

  @Test
  void itWatchesUntilTheMembersThatExistedAreReady() {
    applyUnready("a", "b");
    traffic.before(
        WATCH,
        () -> {
          elsewhere().apply(List.of(crd, widget("a"), widget("b"), widget("later")));
          setCondition("later", "Stalled", "True");
          setCondition("a", "Ready", "True");
          setCondition("b", "Ready", "True");
        });

    set.awaitReady(LONG);

    assertThat(traffic.matching(WATCH)).isNotEmpty();
    assertThat(traffic.matching("GET .*/widgets(?!.*watch=true).*")).hasSize(2);
  }

  @Test
  void aTimeoutNamesEachMemberThatIsNotReady() {
    applyUnready("a", "b", "c");
    setCondition("b", "Ready", "True");

    assertThatExceptionOfType(KubernetesClientTimeoutException.class)
        .isThrownBy(() -> set.awaitReady(Duration.ofMillis(100)))
        .withMessageContainingAll("after 100 ms", home + "/a is IN_PROGRESS", "says a", "says c")
        .withMessageNotContaining("says b")
        .satisfies(e -> assertThat(e.getResourcesNotReady()).hasSize(2));
  }

  @Test
  void theFirstFailureEndsTheWait() {
    applyUnready("a", "b");
    traffic.before(WATCH, () -> setCondition("b", "Stalled", "True"));

    assertThatThrownBy(() -> set.awaitReady(LONG))
        .isExactlyInstanceOf(KubernetesClientException.class)
        .message()
        .containsSubsequence("/b is FAILED", "says b", "/a is IN_PROGRESS");
  }

  @Test
  void aMemberThatIsDeletedMeanwhileIsNotReady() {
    applyUnready("listed", "watched", "last");
    setCondition("listed", "Ready", "True");
    setCondition("watched", "Ready", "True");
    traffic.before("GET .*/widgets\\?.*limit=500.*", () -> at(widget("listed")).delete());
    traffic.before(
        WATCH,
        () -> {
          at(widget("watched")).delete();
          setCondition("last", "Stalled", "True");
        });

    assertThatThrownBy(() -> set.awaitReady(LONG))
        .hasMessageContainingAll(
            "/listed is IN_PROGRESS: It has been deleted",
            "/watched is IN_PROGRESS: It has been deleted");
  }

  @Test
  void aPrunedMemberIsWaitedForUntilItHasGone() {
    apply(crd, withFinalizer(widget("w")));
    apply(crd);
    assertThatThrownBy(() -> set.awaitReady(Duration.ZERO))
        .hasMessageContaining("/w is TERMINATING");
    traffic.before(WATCH, () -> patch(widget("w"), "{'metadata': {'finalizers': null}}"));
    set.awaitReady(LONG);
  }

  @Test
  void aDefaultInTheCrdMakesAnObjectWaitForItsController() {
    JSONSchemaProps status =
        admin
            .getKubernetesSerialization()
            .unmarshal(
                "type: object\nproperties: {observedGeneration: {type: integer}}\ndefault: {observedGeneration: -1}",
                JSONSchemaProps.class);
    crd.getSpec()
        .getVersions()
        .get(0)
        .getSchema()
        .getOpenAPIV3Schema()
        .setProperties(Map.of("status", status));
    apply(crd, widget("w"));
    assertThatThrownBy(() -> set.awaitReady(Duration.ZERO)).hasMessageContaining("seen -1");
    patchStatus(widget("w"), "{'observedGeneration': 1}");
    set.awaitReady(Duration.ZERO);
  }

  @Test
  void aKindWhoseCrdWasDeletedHasNoMemberToWaitFor() {
    Crds.install(admin, crd);
    apply(widget("w"));
    setCondition("w", "Ready", "False");
    assertThatThrownBy(() -> set.awaitReady(Duration.ZERO)).hasMessageContaining("says w");
    Crds.uninstall(admin, crd);
    set.awaitReady(Duration.ZERO);
  }
}
