package dev.restmapper.josdk;

import static com.google.common.base.Strings.isNullOrEmpty;
import static java.util.stream.Collectors.joining;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectAccessReviewBuilder;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewStatus;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Whether the operator has some verbs on a kind, by access reviews, which every user may send.
 *
 * <p>The verdict is remembered, and {@link #tick} keeps it current. A tick asks about one missing
 * right. Rights that are all there are asked about on every twelfth tick, and count as lost only
 * after two refusals in a row, because losing them makes the SDK delete things.
 */
final class Rights {
  static final List<String> TO_WATCH = List.of("list", "watch");

  private static final int TICKS_BETWEEN_REVIEWS_OF_A_GRANT = 12;

  /** One verb on a resource in a namespace, or in all for an empty one. */
  record Right(String verb, GroupVersionResource resource, String namespace) {}

  private final KubernetesClient client;
  private final List<String> verbs;
  private final Supplier<Set<String>> namespaces;

  /** The missing rights among those that are needed. A new plural or namespace is a new key. */
  private final LoadingCache<List<Right>, List<Right>> missing =
      CacheBuilder.newBuilder().maximumSize(1).build(CacheLoader.from(this::refusedAmong));

  /** Since rights that are all there were last confirmed. Only ticks use it. */
  private int ticks;

  private boolean refusedOnLastTick;

  Rights(KubernetesClient client, List<String> verbs, Supplier<Set<String>> namespaces) {
    this.client = client;
    this.verbs = verbs;
    this.namespaces = namespaces;
  }

  /** Returns the missing rights, and asks the server if they are not known. An outage throws. */
  List<Right> missing(RestMapping kind) {
    return SharedCalls.get(missing, needed(kind));
  }

  /** Returns the missing rights if they are known. It never waits. */
  Optional<List<Right>> missingIfKnown(RestMapping kind) {
    return Optional.ofNullable(missing.getIfPresent(needed(kind)));
  }

  void forget() {
    missing.invalidateAll();
  }

  /** Reviews the verdict again if that is due. An outage throws, and leaves the verdict. */
  void tick() {
    missing
        .asMap()
        .forEach(
            (needed, before) ->
                missing
                    .asMap()
                    .replace(
                        needed,
                        before,
                        before.isEmpty() ? afterAGrant(needed) : afterARefusal(needed, before)));
  }

  private List<Right> afterARefusal(List<Right> needed, List<Right> refused) {
    return isAllowed(refused.get(0)) ? refusedAmong(needed) : refused;
  }

  private List<Right> afterAGrant(List<Right> needed) {
    if (++ticks < TICKS_BETWEEN_REVIEWS_OF_A_GRANT) {
      return List.of();
    }
    List<Right> refused = refusedAmong(needed);
    refusedOnLastTick = !refused.isEmpty() && !refusedOnLastTick;
    if (refusedOnLastTick) {
      return List.of();
    }
    ticks = 0;
    return refused;
  }

  private List<Right> needed(RestMapping kind) {
    Set<String> wanted = namespaces.get();
    Stream<String> scopes =
        !kind.isNamespaced() || Namespaces.areAll(wanted)
            ? Stream.of("")
            : wanted.stream().sorted();
    return scopes
        .flatMap(namespace -> verbs.stream().map(verb -> new Right(verb, kind.gvr(), namespace)))
        .toList();
  }

  private List<Right> refusedAmong(List<Right> needed) {
    return needed.stream().filter(right -> !isAllowed(right)).toList();
  }

  private boolean isAllowed(Right right) {
    SubjectAccessReviewStatus status =
        client
            .authorization()
            .v1()
            .selfSubjectAccessReview()
            .create(
                new SelfSubjectAccessReviewBuilder()
                    .withNewSpec()
                    .withNewResourceAttributes()
                    .withVerb(right.verb())
                    .withGroup(right.resource().group())
                    .withVersion(right.resource().version())
                    .withResource(right.resource().resource())
                    .withNamespace(right.namespace())
                    .endResourceAttributes()
                    .endSpec()
                    .build())
            .getStatus();
    boolean allowed = status != null && Boolean.TRUE.equals(status.getAllowed());
    // An authorizer that is down has not refused anything.
    if (!allowed && (status == null || !isNullOrEmpty(status.getEvaluationError()))) {
      throw new KubernetesClientException(
          "Cannot tell whether this operator may %s %s: %s"
              .formatted(
                  right.verb(),
                  right.resource(),
                  status == null ? "the review has no status" : status.getEvaluationError()));
    }
    return allowed;
  }

  /** Writes the RBAC rule that would grant some rights on one resource, and where it is needed. */
  static String ruleFor(List<Right> rights) {
    Right first = rights.get(0);
    return "{apiGroups: [\"%s\"], resources: [\"%s\"], verbs: [%s]} %s"
        .formatted(
            first.resource().group(),
            first.resource().resource(),
            rights.stream().map(r -> '"' + r.verb() + '"').distinct().collect(joining(", ")),
            first.namespace().isEmpty()
                ? "cluster-wide"
                : "in namespace "
                    + rights.stream().map(Right::namespace).distinct().collect(joining(", ")));
  }
}
