package dev.restmapper.josdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.LoopbackServer;
import dev.restmapper.support.Recordings;
import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectAccessReview;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewStatus;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.reconciler.Constants;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RightsTest {
  private static final RestMapping WIDGETS = Crds.mapping(Widget.crd("widgets"));

  /** Each is a verb and a namespace, as in "list a". */
  private final Set<String> granted = ConcurrentHashMap.newKeySet();

  private final List<String> reviews = new CopyOnWriteArrayList<>();
  private volatile String authorizerError;
  private Set<String> namespaces = Set.of("a", "b");

  @AutoClose private final LoopbackServer server = new LoopbackServer(Map.of());
  @AutoClose private final KubernetesClient client = Clients.of(Clients.config(server.url()));
  private final Rights rights = new Rights(client, Rights.TO_WATCH, () -> namespaces);

  RightsTest() throws IOException {
    server.fault =
        exchange -> {
          var review =
              Recordings.JSON.unmarshal(exchange.getRequestBody(), SelfSubjectAccessReview.class);
          var asked = review.getSpec().getResourceAttributes();
          String right = (asked.getVerb() + " " + asked.getNamespace()).strip();
          reviews.add(right);
          review.setStatus(
              new SubjectAccessReviewStatus(granted.contains(right), false, authorizerError, ""));
          LoopbackServer.send(
              exchange, 201, Recordings.JSON.asJson(review).getBytes(StandardCharsets.UTF_8));
        };
  }

  private void tick(int times) {
    reviews.clear();
    for (int i = 0; i < times; i++) {
      rights.tick();
    }
  }

  private void grantAll() {
    granted.addAll(List.of("list a", "watch a", "list b", "watch b"));
  }

  @Test
  void namesWhatIsMissingAndAsksAboutOneRightATick() {
    granted.addAll(List.of("list a", "list b"));
    assertThat(Rights.ruleFor(rights.missing(WIDGETS)))
        .isEqualTo(
            "{apiGroups: [\"widgets.example.com\"], resources: [\"widgets\"], verbs: [\"watch\"]}"
                + " in namespace a, b");
    tick(2);
    assertThat(rights.missing(WIDGETS)).hasSize(2);
    assertThat(reviews).containsExactly("watch a", "watch a");

    grantAll();
    tick(1);
    assertThat(rights.missing(WIDGETS)).isEmpty();
  }

  @Test
  void asksClusterWideForAllNamespacesAndForAClusterScopedKind() {
    RestMapping clusterScoped =
        Crds.mapping(Crds.of(Widget.GROUP, "Widget", "things", false, "v1"));
    assertThat(Rights.ruleFor(rights.missing(clusterScoped))).endsWith("} cluster-wide");
    namespaces = Constants.WATCH_ALL_NAMESPACE_SET;
    assertThat(rights.missing(WIDGETS)).hasSize(2);
    assertThat(reviews).containsExactly("list", "watch", "list", "watch");
  }

  @Test
  void aGrantIsReviewedEveryTwelfthTickAndLostAfterTwoRefusals() {
    grantAll();
    assertThat(rights.missing(WIDGETS)).isEmpty();
    tick(24);
    assertThat(reviews).hasSize(8);

    granted.clear();
    tick(12);
    grantAll();
    tick(1);
    granted.clear();
    tick(12);
    assertThat(rights.missing(WIDGETS)).isEmpty();
    tick(1);
    assertThat(rights.missing(WIDGETS)).hasSize(4);
  }

  @Test
  void anAuthorizerThatIsDownRefusesNothing() {
    authorizerError = "the webhook timed out";
    assertThatThrownBy(() -> rights.missing(WIDGETS)).hasMessageContaining("the webhook timed out");

    grantAll();
    assertThat(rights.missing(WIDGETS)).isEmpty();
    granted.clear();
    tick(11);
    for (int i = 0; i < 3; i++) {
      assertThatThrownBy(rights::tick).hasMessageContaining("the webhook timed out");
    }
    assertThat(rights.missing(WIDGETS)).isEmpty();
  }
}
