package dev.restmapper.apply;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Stopwatch;
import com.google.common.base.Utf8;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.internal.manifest.ManifestItems;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.KubernetesClientTimeoutException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.InputStream;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Consumer;

/**
 * Objects of any kinds that are applied together, and deleted once they are no longer wanted. It
 * keeps its state in the cluster, on a <i>parent</i> object, so it is cheap to build and safe to
 * share.
 *
 * <pre>{@code
 * ApplySet shop = ApplySet.builder(client, "default", "shop").build();
 * System.out.println(shop.apply(new FileInputStream("shop.yaml")));
 * shop.awaitReady(Duration.ofMinutes(5));
 * }</pre>
 *
 * <p>Every call blocks. It throws a {@link KubernetesClientException} before it changes anything if
 * the parent cannot be read or belongs to another tool, and also if the thread is interrupted.
 */
public final class ApplySet {
  private final MappedKubernetesClient client;
  private final Options options;

  private ApplySet(MappedKubernetesClient client, Options options) {
    this.client = client;
    this.options = options;
  }

  /**
   * Starts to configure a set whose parent is a ConfigMap that the set makes and deletes.
   *
   * @param client a wrapped client, or one to wrap with its default mapper; the caller closes it
   * @param namespace the parent's namespace, and that of the items which name none
   * @param name the parent's name
   * @return a builder with the default options
   * @throws IllegalArgumentException if a name is malformed
   */
  public static Builder builder(KubernetesClient client, String namespace, String name) {
    return new Builder(client, ParentSpec.configMap(namespace, name));
  }

  /**
   * Starts to configure a set whose parent exists, such as an operator's primary. The set adds a
   * label and annotations to it, and never deletes it.
   *
   * @param client a wrapped client, or one to wrap with its default mapper; the caller closes it
   * @param parent the parent; if it has a uid, a later object of the same name is refused
   * @return a builder with the default options
   * @throws IllegalArgumentException if its kind or a name is missing or malformed
   */
  public static Builder builder(KubernetesClient client, HasMetadata parent) {
    return new Builder(client, ParentSpec.of(parent));
  }

  /**
   * Applies each item on the server. If all were applied, it then deletes the members that are not
   * among them.
   *
   * @param items the whole set; they are not changed
   * @return what happened to each object
   * @throws ApplyException if anything has failed, after every item was tried
   * @throws KubernetesClientException before any write, if an item has no name or no kind
   * @throws IllegalArgumentException if there is no item; {@link #delete} removes everything
   */
  public ApplyResult apply(List<? extends HasMetadata> items) {
    return apply(ManifestItems.of(requireNonNull(items, "items"), serialization()), false);
  }

  /**
   * Applies the objects of a file, as {@link #apply(List)} does.
   *
   * @param manifest YAML or JSON, which is read as kubectl reads it and then closed
   * @return what happened to each object
   */
  public ApplyResult apply(InputStream manifest) {
    return apply(ManifestItems.parse(manifest, serialization()), false);
  }

  private ApplyResult apply(ManifestItems given, boolean dryRun) {
    Items items = new Items(given.get(), serialization());
    Call call = Call.begin(client, options, dryRun, ChronoUnit.FOREVER.getDuration());
    Report report = new Report(options.onProgress());
    Members members = new Members(call, call.kinds());
    Wanted wanted = new Wanted();
    new Applier(call, items, members, wanted, report).run();
    if (!report.hasFailures()) {
      new Pruner(call, members, wanted, report).prune();
    }
    return report.resultOrThrow(dryRun ? "plan" : "apply", call.parent());
  }

  /**
   * Tells what {@link #apply(List)} would do and throw, with dry runs that store nothing. An item
   * that the server cannot check yet, such as one whose CRD is not installed, says so in its {@link
   * ApplyResult.Item#reason() reason}.
   *
   * @param items the whole set; they are not changed
   * @return what would happen to each object
   */
  public ApplyResult plan(List<? extends HasMetadata> items) {
    return apply(ManifestItems.of(requireNonNull(items, "items"), serialization()), true);
  }

  /**
   * Plans for the objects of a file, as {@link #plan(List)} does.
   *
   * @param manifest YAML or JSON, which is read as kubectl reads it and then closed
   * @return what would happen to each object
   */
  public ApplyResult plan(InputStream manifest) {
    return apply(ManifestItems.parse(manifest, serialization()), true);
  }

  /**
   * Prunes every member, and then deletes the parent if the set made it. It does not wait for
   * finalizers.
   *
   * @return what happened to each member; it is empty if the set was never applied
   * @throws ApplyException if anything has failed; the parent then stays
   */
  public ApplyResult delete() {
    Call call = Call.begin(client, options, false, ChronoUnit.FOREVER.getDuration());
    Report report = new Report(options.onProgress());
    new Pruner(call, new Members(call, call.kinds()), new Wanted(), report).deleteSet();
    return report.resultOrThrow("delete", call.parent());
  }

  /**
   * Watches the members that exist now, until all are {@linkplain ObjectReadiness ready}. One that
   * is being deleted now is waited for until it has gone. An error names each member that is not
   * ready, and why.
   *
   * @param timeout the longest wait, though the first lists always get the client's request
   *     timeout; zero to look just once
   * @throws KubernetesClientTimeoutException if the time is up first
   * @throws KubernetesClientException as soon as a member has failed, or its kind cannot be listed
   *     or may not be watched
   * @throws IllegalArgumentException if the timeout is negative
   */
  public void awaitReady(Duration timeout) {
    checkArgument(!timeout.isNegative(), "The timeout is negative: %s", timeout);
    Stopwatch clock = Stopwatch.createStarted();
    new ReadyWait(Call.begin(client, options, false, timeout)).run(client, timeout, clock);
  }

  private KubernetesSerialization serialization() {
    return client.getKubernetesSerialization();
  }

  /** The options of a set. */
  public static final class Builder {
    private static final int MAX_MANAGER_BYTES = 128;

    private final KubernetesClient client;
    private final ParentSpec parent;
    private String fieldManager = SetRecord.TOOL;
    private boolean forceConflicts;
    private boolean ownedByParent;
    private boolean pruneNamespacesAndCrds;
    private Consumer<ApplyResult.Item> onProgress = item -> {};

    private Builder(KubernetesClient client, ParentSpec parent) {
      this.client = requireNonNull(client, "client");
      this.parent = parent;
    }

    /**
     * Names the manager of the members' fields. The default is {@code restmapper}. Keep the name
     * for the set's life, because only what this manager has applied is pruned.
     *
     * @param name up to 128 bytes, with no control characters
     * @return this builder
     * @throws IllegalArgumentException if it is blank or malformed
     */
    public Builder fieldManager(String name) {
      checkArgument(
          !name.isBlank()
              && Utf8.encodedLength(name) <= MAX_MANAGER_BYTES
              && CharMatcher.javaIsoControl().matchesNoneOf(name),
          "A field manager may not be blank, longer than %s bytes, or have a control character",
          MAX_MANAGER_BYTES);
      fieldManager = name;
      return this;
    }

    /**
     * Takes over the fields that another manager has set to other values. By default such an item
     * fails. An object of another set is refused in either case.
     *
     * @return this builder
     */
    public Builder forceConflicts() {
      forceConflicts = true;
      return this;
    }

    /**
     * Makes the parent an owner of each member that it can own, so that Kubernetes deletes those
     * with it. A namespaced parent can own only what is in its namespace. A Namespace or a CRD that
     * would be kept gets no owner.
     *
     * @return this builder
     */
    public Builder ownedByParent() {
      ownedByParent = true;
      return this;
    }

    /**
     * Prunes Namespaces and CRDs too, which deletes everybody's objects in them. By default they
     * are kept. One that still holds an item or the parent is kept in either case.
     *
     * @return this builder
     */
    public Builder pruneNamespacesAndCrds() {
      pruneNamespacesAndCrds = true;
      return this;
    }

    /**
     * Reports each item of a result as soon as it is known, on the caller's thread.
     *
     * @param listener the listener; if it throws, that is logged and the work goes on
     * @return this builder
     */
    public Builder onProgress(Consumer<ApplyResult.Item> listener) {
      onProgress = requireNonNull(listener, "listener");
      return this;
    }

    /** {@return the set; this sends no request} */
    public ApplySet build() {
      return new ApplySet(
          MappedKubernetesClient.wrap(client),
          new Options(
              parent,
              fieldManager,
              forceConflicts,
              ownedByParent,
              pruneNamespacesAndCrds,
              onProgress));
    }
  }
}
