package dev.restmapper.testing;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.fabric8.MockContexts;
import dev.restmapper.internal.fabric8.MockMappers;
import dev.restmapper.internal.mock.BuiltInKinds;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.NamespacedKubernetesClient;
import io.fabric8.kubernetes.client.VersionInfo;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An API server for unit tests, in the same process. It serves the built-in kinds of Kubernetes
 * 1.34 and every served version of each CRD that is created, with discovery, server-side apply,
 * selectors, paging and watches as a real server has them. It holds custom objects to their CRD's
 * schema, and a request that impersonates a user to the stored roles. It listens on loopback, over
 * plain HTTP, and logs nothing.
 *
 * <pre>{@code
 * try (DiscoveryMockServer server = DiscoveryMockServer.started();
 *     KubernetesClient client = server.createClient()) {
 *   ...
 * }
 * }</pre>
 */
public final class DiscoveryMockServer extends KubernetesMockServer implements AutoCloseable {
  /** A DNS name that is not itself a version, or nothing. */
  private static final Pattern GROUP =
      Pattern.compile("(?!v\\d+((alpha|beta)\\d+)?$)([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?");

  private final DiscoveryDispatcher dispatcher;
  private final StreamingWebServer web;

  private DiscoveryMockServer(DiscoveryDispatcher dispatcher, StreamingWebServer web) {
    super(new Context(), web, dispatcher.expectations, dispatcher, false, version());
    this.dispatcher = dispatcher;
    this.web = web;
  }

  private static VersionInfo version() {
    List<String> parts = Splitter.on('.').splitToList(BuiltInKinds.RELEASE);
    return new VersionInfo.Builder()
        .withMajor(parts.get(0))
        .withMinor(parts.get(1))
        .withGitVersion("v" + BuiltInKinds.RELEASE + ".0")
        .build();
  }

  /** Sets the replies to {@code /} and {@code /version}, which {@code expect()} can override. */
  @Override
  public void onStart() {
    super.onStart();
    dispatcher.demoteExpectations();
  }

  /** {@return a running server on a free port, with aggregated discovery; close it after use} */
  public static DiscoveryMockServer started() {
    DiscoveryDispatcher dispatcher = new DiscoveryDispatcher();
    var server = new DiscoveryMockServer(dispatcher, new StreamingWebServer(dispatcher));
    server.init();
    return server;
  }

  /**
   * Turns on what a cluster's controllers do after a delete: an owner takes its dependents with it,
   * by the propagation policy, and a namespace takes its objects. That is done before the delete is
   * answered, except where a finalizer holds it up. An object whose owners do not exist is deleted
   * too, so a test must give owner references real uids.
   *
   * @param on false, the default, to delete only what a request names
   */
  public void setGarbageCollection(boolean on) {
    dispatcher.objects.setGarbageCollection(on);
  }

  /**
   * Makes Deployments, StatefulSets, DaemonSets and ReplicaSets ready at their current generation,
   * and Jobs complete, by the time that a write is answered. No Pods are made. A workload with no
   * {@code replicas} gets one, and a status that a test writes stays until the next generation.
   *
   * @param on false, the default, to leave their status alone
   */
  public void setReadyWorkloads(boolean on) {
    dispatcher.objects.setReadyWorkloads(on);
  }

  /**
   * Answers the next requests for a kind and its subresources with a Status, and does not carry
   * them out. fabric8 repeats a request after a 429 or a 5xx, and each try counts.
   *
   * @param times how many requests fail
   * @param verb a verb of RBAC, such as {@code list} or {@code patch}, or {@code *} for all
   * @param kind the kind, in any version
   * @param code the status code, from 400 to 599
   * @throws IllegalArgumentException if the times are not positive, or there can be no such verb,
   *     kind or code
   */
  public void failNext(int times, String verb, GroupKind kind, int code) {
    dispatcher.objects.failNext(times, verb, kind, code);
  }

  /**
   * Chooses the form of discovery.
   *
   * @param aggregated true, the default, for aggregated with an ETag; false for legacy only
   */
  public void setAggregatedDiscovery(boolean aggregated) {
    dispatcher.discovery.aggregated = aggregated;
  }

  /**
   * Makes a group fail as a dead aggregated API does: it is listed as Stale, and its requests give
   * 503. A group that has no kinds, such as {@code metrics.k8s.io}, is listed for that time.
   *
   * @param group the API group, with no version; empty for the core group
   * @throws IllegalArgumentException if it is not the name of a group
   */
  public void makeUnavailable(String group) {
    dispatcher.discovery.unavailableGroups.add(checkGroup(group));
  }

  /**
   * Undoes {@link #makeUnavailable}.
   *
   * @param group the API group
   * @throws IllegalArgumentException if it is not the name of a group
   */
  public void makeAvailable(String group) {
    dispatcher.discovery.unavailableGroups.remove(checkGroup(group));
  }

  private static String checkGroup(String group) {
    checkArgument(
        GROUP.matcher(group).matches(),
        "\"%s\" is not the name of an API group. Give a group with no version, such as \"apps\","
            + " or \"\" for the core group",
        group);
    return group;
  }

  /**
   * Delays each discovery reply. A delayed reply is never a 304.
   *
   * @param delay the delay; zero, the default, for none
   * @throws IllegalArgumentException if it is negative
   */
  public void setDiscoveryDelay(Duration delay) {
    checkArgument(!delay.isNegative(), "The delay is negative: %s", delay);
    dispatcher.discovery.delay = Duration.ofMillis(delay.toMillis());
  }

  /** {@return how many discovery requests have come since the start or the last reset} */
  public int getDiscoveryRequestCount() {
    return dispatcher.discovery.requests.get();
  }

  /**
   * Stops serving and listing some API groups or versions.
   *
   * @param unsupported names such as {@code apps} or {@code batch/v1}; {@code *} is a wildcard
   */
  @Override
  public void setUnsupported(String... unsupported) {
    dispatcher.discovery.hiddenApiVersions =
        Stream.of(unsupported)
            .map(
                name ->
                    Pattern.compile("^" + Pattern.quote(name).replace("*", "\\E.*\\Q") + "(/.*)?$"))
            .toList();
  }

  /** Creates a stock client whose {@code supports} and {@code hasApiGroup} ask this server. */
  @Override
  public NamespacedKubernetesClient createClient(Consumer<KubernetesClientBuilder> customizer) {
    KubernetesClientBuilder builder = new KubernetesClientBuilder().withConfig(initConfig());
    customizer.accept(builder);
    return builder.build().adapt(NamespacedKubernetesClient.class);
  }

  /** The name of the context tells a mapper and a cache which mock they talk to. */
  @Override
  protected Config initConfig() {
    Config config = super.initConfig();
    NamedContext context = config.getCurrentContext();
    context.setName(MockContexts.OURS);
    config.setContexts(List.of(context));
    // fabric8's token is "secret", which would be blanked out of every error about Secrets.
    config.setOauthToken("token-of-the-mock");
    return config;
  }

  /**
   * Forgets all objects, expectations and requests, and returns to the default settings. The
   * mappers on this server's clients forget the kinds that go. In the test of an application, the
   * objects and kinds that were there before the first test stay.
   */
  @Override
  public void reset() {
    super.reset();
    web.forgetRequests();
    MockMappers.at(url("/")).forEach(mapper -> ((DynamicRestMapper) mapper).reset());
  }

  void keepOnReset() {
    dispatcher.objects.keepOnReset();
  }

  void declare(RestMapping mapping) {
    dispatcher.objects.declare(mapping);
  }

  /** Creates a CRD, with no request that a test would see. */
  void install(String crdJson) {
    dispatcher.objects.createCrd(crdJson);
  }

  /** Stops the server. */
  @Override
  public void close() {
    destroy();
  }
}
