package dev.restmapper.client;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.restmapper.internal.fabric8.BlockingRequests;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionCondition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionNames;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out, during one wait for a kind, whether the server has refused its CRD's names. The write
 * of such a CRD succeeds, and the refusal appears in its status a moment later.
 */
final class NameCheck implements Runnable {
  private static final Logger log = LoggerFactory.getLogger(NameCheck.class);

  private final KubernetesClient client;
  private final RestMapping wanted;
  private final String name;
  private boolean worthAsking = true;

  NameCheck(KubernetesClient client, RestMapping wanted) {
    this.client = client;
    this.wanted = wanted;
    name = wanted.gvr().resource() + "." + wanted.gvr().group();
  }

  /** Gets the CRD, and throws {@link NoKindMatchException} if its kind is not going to come. */
  @Override
  public void run() {
    Optional<CustomResourceDefinitionCondition> refusal = Optional.empty();
    try {
      refusal = worthAsking ? refusalIn(fetch()) : refusal;
    } catch (RuntimeException e) {
      worthAsking = false;
      log.debug("Cannot tell whether the names of a CRD were accepted", e);
    }
    if (refusal.isPresent()) {
      throw new NoKindMatchException(
          Faults.oneLine(
              "%s is not served, because the server refused the names of its CRD %s. %s: %s"
                  .formatted(
                      wanted.gvk(), name, refusal.get().getReason(), refusal.get().getMessage())),
          null);
    }
  }

  private CustomResourceDefinition fetch() {
    String path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/" + name;
    return client
        .getKubernetesSerialization()
        .unmarshal(
            new BlockingRequests(client)
                .get("get a CRD", path, "", "application/json", SECONDS.toNanos(2))
                .successBody(),
            CustomResourceDefinition.class);
  }

  private Optional<CustomResourceDefinitionCondition> refusalIn(CustomResourceDefinition crd) {
    Optional<CustomResourceDefinitionCondition> verdict =
        Stream.ofNullable(crd.getStatus())
            .flatMap(status -> Stream.ofNullable(status.getConditions()).flatMap(List::stream))
            .filter(condition -> "NamesAccepted".equals(condition.getType()))
            .findFirst();
    // An established CRD goes on serving under its old names when new ones are refused.
    if (verdict.isPresent()
        && DiscoverySnapshot.fromCrds(List.of(crd)).find(wanted.gvk()).isPresent()) {
      worthAsking = false;
      return Optional.empty();
    }
    return verdict.filter(condition -> isAbout(condition, crd.getSpec().getNames()));
  }

  /** Just after a CRD is mended, its status still quotes a name that the spec no longer has. */
  private static boolean isAbout(
      CustomResourceDefinitionCondition refusal, CustomResourceDefinitionNames names) {
    return Stream.concat(
            Stream.of(names.getPlural(), names.getSingular(), names.getKind(), names.getListKind()),
            Stream.ofNullable(names.getShortNames()).flatMap(List::stream))
        .anyMatch(each -> nullToEmpty(refusal.getMessage()).contains("\"" + each + "\""));
  }
}
