package dev.restmapper.internal.manifest;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.stream.Collectors.joining;

import dev.restmapper.internal.text.Text;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.StoredCrd;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesResourceUtil;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The items of a list, and how they depend on each other. It knows nothing of any server. */
public final class Manifest {
  /**
   * What an item is to the others. Items are written in the order of these roles, and deleted in
   * the reverse order.
   */
  public enum Role {
    /** A CRD whose kind another item has. */
    DEFINITION,
    /** A Namespace that another item is in. */
    NAMESPACE,
    PLAIN
  }

  public static final GroupKind CRD =
      new GroupKind("apiextensions.k8s.io", "CustomResourceDefinition");
  public static final GroupKind NAMESPACE = new GroupKind("", "Namespace");

  private final List<HasMetadata> items;
  private final Map<Integer, DeclaredCrd> crdsByIndex = new LinkedHashMap<>();
  private final Map<GroupVersionKind, RestMapping> defined = new HashMap<>();
  private final Set<GroupKind> usedKinds = new HashSet<>();
  private final Set<String> usedNamespaces = new HashSet<>();

  /** Takes the items, and the namespace that the operation gives to those which name none. */
  public Manifest(
      List<HasMetadata> items, @Nullable String namespace, KubernetesSerialization serialization) {
    this.items = items;
    usedNamespaces.add(nullToEmpty(namespace));
    for (int i = 0; i < items.size(); i++) {
      HasMetadata item = items.get(i);
      usedKinds.add(kindOf(item).groupKind());
      usedNamespaces.add(nullToEmpty(KubernetesResourceUtil.getNamespace(item)));
      if (kindOf(item).groupKind().equals(CRD)) {
        DeclaredCrd crd = DeclaredCrd.of(item, serialization);
        crdsByIndex.put(i, crd);
        crd.served().forEach(mapping -> defined.putIfAbsent(mapping.gvk(), mapping));
      }
    }
  }

  /** The kind as the item spells it, even if that is malformed. */
  public static GroupVersionKind kindOf(HasMetadata item) {
    return kindOf(item.getApiVersion(), item.getKind());
  }

  public static GroupVersionKind kindOf(@Nullable String apiVersion, @Nullable String kind) {
    GroupVersion where = GroupVersion.parse(nullToEmpty(apiVersion));
    return new GroupVersionKind(where.group(), where.version(), nullToEmpty(kind));
  }

  /** {@code KubernetesResourceUtil.getName} is no use here: it gives the uid for a missing name. */
  private static String nameOf(HasMetadata item) {
    return item.getMetadata() == null ? "" : nullToEmpty(item.getMetadata().getName());
  }

  public static boolean isTerminating(@Nullable HasMetadata object) {
    return object != null && object.getMetadata() != null && object.isMarkedForDeletion();
  }

  /** Names an item for a message. */
  public String describe(int index) {
    HasMetadata item = items.get(index);
    String namespace = nullToEmpty(KubernetesResourceUtil.getNamespace(item));
    String name = namespace.isEmpty() ? nameOf(item) : namespace + "/" + nameOf(item);
    return Text.oneLine("item %s (%s)".formatted(index + 1, (kindOf(item) + " " + name).strip()));
  }

  public boolean isCrd(int index) {
    return crdsByIndex.containsKey(index);
  }

  public List<HasMetadata> items() {
    return items;
  }

  /** How a CRD in this list would serve the item, if one would. */
  public Optional<RestMapping> definitionOf(HasMetadata item) {
    return Optional.ofNullable(defined.get(kindOf(item)));
  }

  /**
   * Says so if the list's own CRD for an item cannot serve it, because the kind is served by
   * another CRD. This needs no right to read CRDs, and also holds for a dry run, which writes none.
   */
  public Optional<String> whyTaken(HasMetadata item, RestMapping served) {
    return definitionOf(item)
        .filter(defined -> !served.gvr().resource().equals(defined.gvr().resource()))
        .map(
            defined ->
                Text.oneLine(
                    "The CRD %s in this list cannot serve %s, because the CRD %s has that kind."
                        .formatted(
                            StoredCrd.nameOf(defined), defined.gvk(), StoredCrd.nameOf(served))));
  }

  /** What the item at an index would serve, if it is a CRD. */
  public List<RestMapping> servedBy(int index) {
    DeclaredCrd crd = crdsByIndex.get(index);
    return crd == null ? List.of() : crd.served();
  }

  public Role roleOf(int index) {
    DeclaredCrd crd = crdsByIndex.get(index);
    if (crd != null && usedKinds.contains(crd.kind())) {
      return Role.DEFINITION;
    }
    HasMetadata item = items.get(index);
    return kindOf(item).groupKind().equals(NAMESPACE) && usedNamespaces.contains(nameOf(item))
        ? Role.NAMESPACE
        : Role.PLAIN;
  }

  /** The indexes of the items, by role and then in the list's order. */
  public List<Integer> order(Comparator<Role> roles) {
    return IntStream.range(0, items.size())
        .boxed()
        .sorted(Comparator.comparing(this::roleOf, roles))
        .toList();
  }

  /**
   * Throws if an item lacks a name that it needs. Given no name, fabric8 would delete every object
   * of the item's kind.
   */
  public void checkNames(Predicate<HasMetadata> needsOne) {
    Faults faults = new Faults();
    for (int i = 0; i < items.size(); i++) {
      HasMetadata item = items.get(i);
      if (nameOf(item).isBlank() && needsOne.test(item)) {
        faults.add("item " + (i + 1) + " (" + kindOf(item) + ") has no name");
      }
    }
    faults.throwIfAny();
  }

  /** Adds what this list knows to a miss. The mapper's hint knows only the server. */
  public NoMatchException explain(NoMatchException miss, HasMetadata item) {
    GroupVersionKind wanted = kindOf(item);
    List<DeclaredCrd> near =
        crdsByIndex.values().stream()
            .filter(
                crd ->
                    crd.kind().group().equals(wanted.group())
                        || crd.kind().kind().equals(wanted.kind()))
            .toList();
    String fault =
        near.stream()
            .filter(crd -> crd.kind().kind().isEmpty() || crd.kind().kind().equals(wanted.kind()))
            .map(DeclaredCrd::fault)
            .filter(text -> !text.isEmpty())
            .findFirst()
            .orElse("");
    String served =
        near.stream()
            .flatMap(crd -> crd.served().stream())
            .map(mapping -> mapping.gvk().toString())
            .sorted()
            .limit(10)
            .collect(joining(", "));
    if (fault.isEmpty() && served.isEmpty()) {
      return miss;
    }
    return new NoKindMatchException(
        fault.isEmpty()
            ? miss.getMessage() + " The CRDs in this list define " + Text.oneLine(served) + "."
            : "The CRD in this list cannot serve %s. %s."
                .formatted(Text.oneLine(wanted.toString()), fault),
        miss.retryAfter().orElse(null));
  }
}
