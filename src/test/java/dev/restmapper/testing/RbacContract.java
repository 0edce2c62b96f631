package dev.restmapper.testing;

import static dev.restmapper.testing.Api.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.json.JsonObject;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A request that impersonates somebody has their rights. */
interface RbacContract extends Contract {
  String RBAC = "/apis/rbac.authorization.k8s.io/v1/";
  String REVIEWS = "/apis/authorization.k8s.io/v1/";

  private static String binding(String name, String roleKind, String role, String subject) {
    return "{metadata: {name: %s}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %s, name: %s}, subjects: [%s]}"
        .formatted(name, roleKind, role, subject);
  }

  /** Gives the service account "operator" these rules, and waits for a real server's cache. */
  private static Api operatorWith(Api api, String rules) {
    String marker = "{apiGroups: [''], resources: [limitranges], verbs: [list]}";
    api.create("roles", "{metadata: {name: operator}, rules: [" + marker + ", " + rules + "]}")
        .ok();
    api.unrecorded(
            "POST",
            "rolebindings",
            binding("operator", "Role", "operator", "{kind: ServiceAccount, name: operator}"))
        .ok();
    Api operator = api.as("system:serviceaccount:" + api.namespace + ":operator");
    operator.await("GET", "limitranges", "", 200);
    return operator;
  }

  @Test
  default void aRoleGrantsItsVerbsOnItsResourcesInItsNamespace() {
    run(
        api -> {
          Api operator =
              operatorWith(
                  api,
                  """
                  {apiGroups: [example.com], resources: [gizmos], verbs: [get, list, patch]},
                  {apiGroups: ['*'], resources: ['*/scale'], verbs: ['*']},
                  {apiGroups: [''], resources: [secrets], resourceNames: [mine], verbs: ['*']},
                  {apiGroups: [''], resources: [namespaces], verbs: [get, list]}""");
          operator.apply("gizmos/g?fieldManager=a", "spec: {size: 1}").expect(403);
          api.apply("gizmos/g?fieldManager=a", "spec: {size: 1}").ok();
          JsonObject gizmo = operator.apply("gizmos/g?fieldManager=a", "spec: {size: 2}").ok();
          operator.get("gizmos").ok();
          operator.unrecorded("GET", "gizmos/g/scale", "").ok();
          operator.update("gizmos/g", gizmo).expect(403);
          operator.patch("gizmos/g/status", "merge", "{}").expect(403);
          operator.get("gizmos?watch=true").expect(403);
          operator.delete("gizmos").expect(403);
          operator.get("/apis/example.com/v1/gizmos").expect(403);
          operator.get("/apis/example.com/v1/namespaces/default/gizmos").expect(403);
          assertThat(operator.delete("gizmos/g").expect(403).text("message"))
              .isEqualTo(
                  "gizmos.example.com \"g\" is forbidden: User \"system:serviceaccount:%1$s:operator\" cannot delete resource \"gizmos\" in API group \"example.com\" in the namespace \"%1$s\""
                      .formatted(api.namespace));

          operator.get("secrets/mine").expect(404);
          operator.get("secrets/other").expect(403);
          operator.get("secrets").expect(403);
          operator.get("secrets?fieldSelector=metadata.name%3Dmine").ok();
          operator.create("secrets", "metadata: {name: mine}").expect(403);
          operator.apply("secrets/mine?fieldManager=a", "{}").expect(201);

          operator.unrecorded("GET", "/api/v1/namespaces/NS", "").ok();
          operator.get("/api/v1/namespaces").expect(403);
          operator.get("/apis/unserved.example.com/v1/things").expect(403);
          operator.unrecorded("GET", "/apis/apps/v1", "").ok();
          api.as("system:serviceaccount:default:operator").get("gizmos").expect(403);
        });
  }

  @Test
  default void bindingsNameUsersAndGroupsAndAClustersOwnRoles() {
    run(
        api -> {
          String team = api.namespace + "-team";
          String role =
              "{metadata: {name: %s}, rules: [{apiGroups: [''], resources: [nodes, pods], verbs: [list]}]}";
          api.create(RBAC + "clusterroles", role.formatted(team)).ok();
          api.unrecorded(
                  "POST",
                  RBAC + "clusterrolebindings",
                  binding(team, "ClusterRole", team, "{kind: Group, name: " + team + "}"))
              .ok();
          api.unrecorded(
                  "POST",
                  "rolebindings",
                  binding("a", "ClusterRole", "view", "{kind: User, name: ann}"))
              .ok();
          String accounts = "{kind: Group, name: 'system:serviceaccounts:" + api.namespace + "'}";
          api.unrecorded(
                  "POST", "rolebindings", binding("b", "ClusterRole", "cluster-admin", accounts))
              .ok();

          api.as("bob", "first", team, "last").await("GET", "/api/v1/nodes", "", 200);
          api.as("bob").get("/api/v1/nodes").expect(403);
          api.as("ann").await("GET", "configmaps", "", 200);
          api.as("ann").get("secrets").expect(403);
          String account = "system:serviceaccount:" + api.namespace + ":any";
          api.as(account).await("GET", "secrets", "", 200);
          api.as(account).get("/api/v1/nodes").expect(403);
          api.as(account, "other").get("secrets").expect(403);
          api.as("root", "system:masters").get("secrets").ok();
          api.unrecorded("DELETE", "rolebindings/a", "").ok();
          api.as("ann").await("GET", "configmaps", "", 403);
        });
  }

  @Test
  default void nobodyGrantsWhatTheyLack() {
    String role =
        "{metadata: {name: %s}, rules: [{apiGroups: [''], resources: [pods], verbs: [%s]}]}";
    String ann = "{kind: User, name: ann}";
    run(
        api -> {
          api.create("roles", role.formatted("strong", "delete")).ok();
          api.create("roles", role.formatted("bindable", "delete")).ok();
          Api operator =
              operatorWith(
                  api,
                  """
                  {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [create, patch]},
                  {apiGroups: [rbac.authorization.k8s.io], resources: [roles], resourceNames: [bindable], verbs: [bind]},
                  {apiGroups: [''], resources: [pods], verbs: [get]}""");
          operator.create("roles", role.formatted("weak", "get")).ok();
          operator.create("roles", role.formatted("wide", "get, delete")).expect(403);
          operator.patch("roles/weak", "merge", role.formatted("weak", "'*'")).expect(403);
          operator.patch("roles/strong", "merge", "{metadata: {finalizers: [x.io/a]}}").ok();
          operator.patch("roles/strong", "merge", "{metadata: {labels: {a: b}}}").expect(403);
          operator.await("POST", "rolebindings", binding("a", "Role", "weak", ann), 201);
          operator.create("rolebindings", binding("b", "Role", "strong", ann)).expect(403);
          operator.create("rolebindings", binding("c", "Role", "missing", ann)).expect(404);
          operator.unrecorded("POST", "rolebindings", binding("d", "Role", "bindable", ann)).ok();
        });
  }

  @Test
  default void reviewsAnswerFromTheRoles() {
    String rule = "{apiGroups: [apps], resources: [deployments/status], verbs: [patch]}";
    String asked =
        "resourceAttributes: {namespace: %s, group: apps, resource: deployments, subresource: status, verb: %s}";
    run(
        api -> {
          Api operator = operatorWith(api, rule);
          String user = "user: 'system:serviceaccount:" + api.namespace + ":operator', ";
          for (String verb : List.of("patch", "update")) {
            String what = asked.formatted(api.namespace, verb);
            assertThat(
                    List.of(
                        operator.unrecorded(
                            "POST", REVIEWS + "selfsubjectaccessreviews", "spec: {" + what + "}"),
                        api.unrecorded(
                            "POST",
                            REVIEWS + "subjectaccessreviews",
                            "spec: {" + user + what + "}"),
                        api.unrecorded(
                            "POST",
                            REVIEWS + "namespaces/NS/localsubjectaccessreviews",
                            "spec: {" + user + what + "}")))
                .extracting(reply -> reply.ok().isTrue("status", "allowed"))
                .containsOnly(verb.equals("patch"));
          }
          for (String path : List.of("/apis/apps", "/metrics")) {
            String what = "spec: {nonResourceAttributes: {verb: get, path: " + path + "}}";
            assertThat(
                    operator
                        .unrecorded("POST", REVIEWS + "selfsubjectaccessreviews", what)
                        .ok()
                        .isTrue("status", "allowed"))
                .isEqualTo(path.equals("/apis/apps"));
          }
          operator.create(REVIEWS + "subjectaccessreviews", "spec: {}").expect(403);
          JsonObject rules =
              operator
                  .unrecorded(
                      "POST",
                      REVIEWS + "selfsubjectrulesreviews",
                      "spec: {namespace: " + api.namespace + "}")
                  .ok();
          assertThat(rules.objects("status", "resourceRules")).contains(yaml(rule)).hasSize(4);
          JsonObject self =
              operator
                  .unrecorded("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", "{}")
                  .ok();
          assertThat(self.list("status", "userInfo", "groups"))
              .isEqualTo(
                  List.of(
                      "system:serviceaccounts",
                      "system:serviceaccounts:" + api.namespace,
                      "system:authenticated"));
        });
  }
}
