package dev.restmapper.apply;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.support.Clients;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The contracts on a real server, and what only that can show. */
@Tag("any-server")
class ApplySetIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  @Nested
  class Applying extends ApplyingContract {
    @Override
    ConfigBuilder config() {
      return server.config("admin");
    }

    @Test
    void anItemHasTheServersWarnings() {
      crd.getSpec().getVersions().get(0).setDeprecated(true);
      crd.getSpec().getVersions().get(0).setDeprecationWarning("use \"v2\"");
      ApplyResult result = apply(crd, widget("w"));
      assertThat(result.items().get(1).warnings()).containsExactly("use \"v2\"");
      assertThat(result.toString()).endsWith("Warning: use \"v2\"");
    }

    @Test
    void anUnknownFieldOfABuiltInKindIsRefusedAtOnce() {
      assertThat(
              failureOf(
                  () ->
                      set.apply(
                          stream(
                              "---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, dta: {}}"))))
          .hasMessageContaining("dta");
      assertThat(traffic.matching("PATCH .*")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
        strings = {
          "stringData: {pin: 86753}",
          "stringData: pin86753",
          "stringData: [pin86753]",
          "stringData: {pin: {deep: pin86753}}",
          "data: {pin: 86753}",
          "data: {pin: pin86753!}",
          "type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: pin86753}"
        })
    void theReasonForAMalformedSecretHasNoneOfItsValues(String content) {
      String file = "---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, " + content + "}";
      HasMetadata untyped =
          admin.getKubernetesSerialization().unmarshal(file, GenericKubernetesResource.class);
      assertThat(failureOf(() -> apply(untyped)))
          .hasMessageContaining("(HTTP ")
          .hasMessageNotContaining("86753");
    }

    @Test
    void aChangeOfAFieldThatIsStoredUnderAnotherNameIsSeen() {
      Secret secret = secret(home, "s");
      secret.setStringData(Map.of("key", "old"));
      apply(secret);
      assertThat(actions(apply(secret))).containsExactly("UNCHANGED s");
      secret.setStringData(Map.of("key", "new"));
      assertThat(actions(apply(secret))).containsExactly("CHANGED s");
    }

    @Test
    void aUserWhoMayNotBindUnknownRolesCanInstallBindingsWithTheirRoles() {
      String user = server.newUser();
      server.grant(user, home, "", "get", "list", "create", "patch");
      server.grant(user, home, "rbac.authorization.k8s.io", "get", "list", "create", "patch");
      String file =
          """
          apiVersion: rbac.authorization.k8s.io/v1
          kind: RoleBinding
          metadata: {name: binding}
          roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: role}
          ---
          apiVersion: rbac.authorization.k8s.io/v1
          kind: Role
          metadata: {name: role}
          """;
      try (KubernetesClient limited = Clients.intercepted(server.config(user).build(), traffic)) {
        ApplySet theirs = ApplySet.builder(limited, home, "set").build();
        assertThat(reason(theirs.plan(stream(file)), 0)).startsWith("Not checked");
        traffic.before(
            "PATCH .*/rolebindings/.*",
            () ->
                assertThat(admin.rbac().roles().inNamespace(home).withName("role").get())
                    .isNotNull());
        assertThat(actions(theirs.apply(stream(file))))
            .containsExactly("CREATED binding", "CREATED role");
      }
    }
  }

  @Nested
  class Pruning extends PruningContract {
    @Override
    ConfigBuilder config() {
      return server.config("admin");
    }

    @Test
    void anObjectInAnotherGroupIsTheSameObject() {
      String common =
          "metadata: {name: e}\nkind: Event\neventTime: '2026-01-01T00:00:00.000000Z'\naction: a\nreason: r\ntype: Normal\nreportingInstance: i\n";
      set.apply(
          stream(
              common
                  + "apiVersion: v1\nreportingComponent: c\ninvolvedObject: {namespace: "
                  + home
                  + "}"));
      String moved =
          common
              + "apiVersion: events.k8s.io/v1\nreportingController: c\nregarding: {namespace: "
              + home
              + "}";

      assertThat(actions(set.plan(stream(moved)))).containsExactly("UNCHANGED e");
      assertThat(actions(set.apply(stream(moved)))).containsExactly("UNCHANGED e");
      assertThat(recorded(KINDS)).isEqualTo("Event.events.k8s.io");
    }

    @Test
    void aPrunedJobDoesNotOrphanItsPods() {
      HasMetadata job =
          yaml(
              "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: j},"
                  + " spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}}");
      apply(job);
      set.delete();
      // With no garbage collector, a Job that orphans its Pods would stay for its finalizer.
      assertThat(live(job)).isNull();
    }

    @Test
    void aNamespaceThatHasGoneWithOurRightsLeavesTheRecord() {
      String user = server.newUser();
      server.grant(user, null, "", "get");
      server.grant(user, home, "", "list", "create", "patch", "delete");
      elsewhere().apply(List.of(configMap("a"), secret(away, "s")));
      try (KubernetesClient limited = server.client(user)) {
        ApplySet theirs = ApplySet.builder(limited, home, "set").build();
        assertThat(failureOf(() -> theirs.apply(List.of(configMap("a")))))
            .hasMessageContaining("HTTP 403");
        at(secret(away, "s")).delete();
        at(namespace(away)).delete();
        Namespace finalized = live(namespace(away));
        finalized.getSpec().setFinalizers(List.of());
        admin.raw("/api/v1/namespaces/" + away + "/finalize", "PUT", finalized);
        Waits.until(() -> live(namespace(away)) == null);

        assertThat(actions(theirs.apply(List.of(configMap("a"))))).containsExactly("UNCHANGED a");
        assertThat(recorded(NAMESPACES)).isEmpty();
      }
    }
  }

  @Nested
  class Waiting extends WaitingContract {
    @Override
    ConfigBuilder config() {
      return server.config("admin");
    }
  }
}
