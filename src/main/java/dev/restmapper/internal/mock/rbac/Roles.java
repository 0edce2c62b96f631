package dev.restmapper.internal.mock.rbac;

import com.google.common.base.Suppliers;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.LabelSelectors;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Works out what a user may do from the stored roles and bindings, and from those that every
 * cluster has. {@code scripts/record-types} records the latter, and no list shows them.
 *
 * @param stored gives the objects of a resource in a namespace
 */
public record Roles(BiFunction<String, String, Stream<JsonObject>> stored) {
  public static final String GROUP = "rbac.authorization.k8s.io";

  private static final Supplier<JsonObject> DEFAULTS =
      Suppliers.memoize(() -> Json.parseResource(Roles.class, "defaults.json"));

  public boolean allow(User user, Access access) {
    return user.isAdministrator()
        || rulesOf(user, access.namespace()).anyMatch(access::isGrantedBy);
  }

  /** The rules that hold in a namespace or, for an empty one, everywhere. */
  public Stream<JsonObject> rulesOf(User user, String namespace) {
    Stream<JsonObject> local =
        namespace.isEmpty() ? Stream.empty() : stored.apply("rolebindings." + GROUP, namespace);
    return Stream.concat(clusterWide("clusterrolebindings"), local)
        .filter(
            binding ->
                binding.objects("subjects").stream()
                    .anyMatch(subject -> user.is(subject, binding.meta("namespace"))))
        .flatMap(binding -> grantedBy(binding).orElse(List.of()).stream());
  }

  /** Empty if the binding's role does not exist. */
  Optional<List<JsonObject>> grantedBy(JsonObject binding) {
    String namespace = binding.meta("namespace");
    Stream<JsonObject> roles =
        switch (binding.text("roleRef", "kind")) {
          case "ClusterRole" -> clusterWide("clusterroles");
          case "Role" ->
              namespace.isEmpty() ? Stream.empty() : stored.apply("roles." + GROUP, namespace);
          default -> Stream.empty();
        };
    return roles
        .filter(role -> role.meta("name").equals(binding.text("roleRef", "name")))
        .findFirst()
        .map(role -> rulesIn(role, new HashSet<>()));
  }

  /** A role that aggregates has the rules that a cluster's controller would copy into it. */
  private List<JsonObject> rulesIn(JsonObject role, Set<String> visited) {
    if (!(role.get("aggregationRule") instanceof JsonObject aggregation)) {
      return role.objects("rules");
    }
    if (!visited.add(role.meta("name"))) {
      return List.of();
    }
    return clusterWide("clusterroles")
        .filter(
            other ->
                aggregation.objects("clusterRoleSelectors").stream()
                    .map(LabelSelectors::textOf)
                    .anyMatch(selector -> LabelSelectors.parse(selector).test(other)))
        .flatMap(other -> rulesIn(other, visited).stream())
        .toList();
  }

  private Stream<JsonObject> clusterWide(String resource) {
    return Stream.concat(
        stored.apply(resource + "." + GROUP, ""), DEFAULTS.get().objects(resource).stream());
  }
}
