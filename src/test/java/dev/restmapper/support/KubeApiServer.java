package dev.restmapper.support;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.base.Strings.nullToEmpty;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Runs etcd and kube-apiserver on loopback for a test class, from the folder named by {@code
 * KUBEBUILDER_ASSETS}. Without that variable the class is skipped.
 */
public final class KubeApiServer implements BeforeAllCallback, AfterAllCallback, AutoCloseable {
  private static final String ASSETS = nullToEmpty(System.getenv("KUBEBUILDER_ASSETS"));
  private static final int USERS = 50;

  private final List<String> extraFlags;
  private final AtomicInteger users = new AtomicInteger();
  private final Thread killer = new Thread(this::kill);
  private Path state;
  private int port;
  private int ownCrdWatches;
  private int etcdPort;
  private String etcdPeer;
  private String etcdData = "etcd";
  private volatile Process etcd;
  private volatile Process apiserver;
  private volatile Process controllers;
  private KubernetesClient admin;

  public KubeApiServer(String... extraFlags) {
    this.extraFlags = List.of(extraFlags);
  }

  public static Path binary(String name) {
    return Path.of(ASSETS, name);
  }

  @Override
  public void beforeAll(ExtensionContext context) throws Exception {
    assumeTrue(!ASSETS.isEmpty(), "KUBEBUILDER_ASSETS is not set; scripts/test sets it");
    if (!isNested(context)) {
      start();
    }
  }

  public void start() throws IOException, GeneralSecurityException {
    checkState(
        Files.isExecutable(binary("kube-apiserver")),
        "No kube-apiserver in KUBEBUILDER_ASSETS (%s)",
        ASSETS);
    state = Files.createTempDirectory("kube-apiserver");
    Runtime.getRuntime().addShutdownHook(killer);
    KeyPairGenerator rsa = KeyPairGenerator.getInstance("RSA");
    rsa.initialize(2048);
    String key =
        Base64.getMimeEncoder().encodeToString(rsa.generateKeyPair().getPrivate().getEncoded());
    Files.writeString(
        state.resolve("sa.key"),
        "-----BEGIN PRIVATE KEY-----\n" + key + "\n-----END PRIVATE KEY-----\n");
    List<String> tokens = new ArrayList<>(List.of("token-of-admin,admin,0,system:masters"));
    IntStream.rangeClosed(1, USERS)
        .forEach(i -> tokens.add("token-of-user" + i + ",user" + i + "," + i));
    Files.write(state.resolve("tokens.csv"), tokens);
    etcdPort = Clients.freePort();
    etcdPeer = "http://127.0.0.1:" + Clients.freePort();
    launchEtcd();
    port = Clients.freePort();
    admin = Clients.of(config("admin"));
    launch();
    awaitReady();
    ownCrdWatches = openCrdWatches();
  }

  private void launchEtcd() throws IOException {
    String etcdUrl = "http://127.0.0.1:" + etcdPort;
    etcd =
        run(
            "etcd",
            List.of(
                "--data-dir=" + state.resolve(etcdData),
                "--listen-client-urls=" + etcdUrl,
                "--advertise-client-urls=" + etcdUrl,
                "--listen-peer-urls=" + etcdPeer,
                "--initial-advertise-peer-urls=" + etcdPeer,
                "--initial-cluster=default=" + etcdPeer));
  }

  /** Copies etcd's data, for which it is restarted, and returns a name for {@link #restore}. */
  public String backUp() throws IOException {
    kill();
    String backup = etcdData + "-backup";
    try (Stream<Path> files = Files.walk(state.resolve(etcdData))) {
      for (Path file : files.toList()) {
        Files.copy(file, state.resolve(backup).resolve(state.resolve(etcdData).relativize(file)));
      }
    }
    restore(etcdData);
    return backup;
  }

  /** Restarts etcd and kube-apiserver on a backup. */
  public void restore(String backup) throws IOException {
    kill();
    etcdData = backup;
    launchEtcd();
    launch();
    awaitReady();
  }

  /** Starts another kube-apiserver on the same data, which reaches etcd through this port. */
  public KubeApiServer startPeer(int viaEtcdPort) throws IOException {
    KubeApiServer peer = new KubeApiServer(extraFlags.toArray(String[]::new));
    peer.state = Files.createTempDirectory("kube-apiserver");
    Runtime.getRuntime().addShutdownHook(peer.killer);
    for (String shared : List.of("sa.key", "tokens.csv")) {
      Files.copy(state.resolve(shared), peer.state.resolve(shared));
    }
    peer.etcdPort = viaEtcdPort;
    peer.port = Clients.freePort();
    peer.admin = Clients.of(peer.config("admin"));
    peer.launch();
    return peer;
  }

  public int etcdPort() {
    return etcdPort;
  }

  private Process run(String name, List<String> flags) throws IOException {
    List<String> command = new ArrayList<>(List.of(binary(name).toString()));
    command.addAll(flags);
    return new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(state.resolve(name + ".log").toFile())
        .start();
  }

  /** Starts kube-apiserver, and returns before it is ready. */
  public void launch(String... moreFlags) throws IOException {
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--etcd-servers=http://127.0.0.1:" + etcdPort,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--secure-port=" + port,
                "--cert-dir=" + state.resolve("certs"),
                "--token-auth-file=" + state.resolve("tokens.csv"),
                "--authorization-mode=RBAC",
                "--disable-admission-plugins=ServiceAccount",
                "--service-account-issuer=https://localhost",
                "--service-account-key-file=" + state.resolve("sa.key"),
                "--service-account-signing-key-file=" + state.resolve("sa.key"),
                "--service-cluster-ip-range=127.1.0.0/24"));
    flags.addAll(extraFlags);
    flags.addAll(List.of(moreFlags));
    apiserver = run("kube-apiserver", flags);
  }

  /**
   * Starts the controllers that collect garbage, empty namespaces and aggregate roles, and waits
   * until they work. They take up to 30 s to notice a CRD that is installed later.
   */
  public void startGarbageCollection() throws IOException {
    assumeTrue(
        Files.exists(binary("kube-controller-manager")) || "true".equals(System.getenv("CI")),
        "There is no kube-controller-manager in KUBEBUILDER_ASSETS");
    controllers =
        run(
            "kube-controller-manager",
            List.of(
                "--kubeconfig=" + kubeconfig("admin"),
                "--controllers=garbagecollector,namespace,clusterrole-aggregation",
                "--leader-elect=false",
                "--secure-port=0"));
    var stray =
        admin.resource(
            new ConfigMapBuilder()
                .withNewMetadata()
                .withName("stray")
                .addToOwnerReferences(
                    new OwnerReference("v1", false, false, "ConfigMap", "gone", "gone"))
                .endMetadata()
                .build());
    stray.create();
    Waits.until(() -> stray.get() == null);
  }

  /** Waits until it takes connections, which is long before it is ready. */
  public void awaitListening() {
    Waits.until(
        () -> {
          try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return true;
          } catch (IOException refused) {
            return false;
          }
        });
  }

  public void awaitReady() {
    try (KubernetesClient probe = Clients.of(config("admin").withRequestRetryBackoffLimit(0))) {
      Waits.untilPasses(
          () -> {
            if (!apiserver.isAlive()) {
              throw new IllegalStateException(
                  "kube-apiserver ended:\n"
                      + Files.readString(state.resolve("kube-apiserver.log")));
            }
            assertThat(probe.raw("/readyz")).isEqualTo("ok");
            assertThat(probe.namespaces().withName("default").get()).isNotNull();
          });
    }
  }

  /** Kills kube-apiserver. Its data stays. */
  public void crash() {
    apiserver.destroyForcibly().onExit().join();
  }

  public void restart(String... moreFlags) throws IOException {
    crash();
    launch(moreFlags);
    awaitReady();
  }

  public String file(String name) {
    return state.resolve(name).toString();
  }

  /** How many watches clients hold on a resource, by the server's own count. */
  public int openWatches(String group, String plural) {
    int all =
        admin
            .raw("/metrics")
            .lines()
            .filter(
                line ->
                    line.startsWith("apiserver_longrunning_requests{") && line.contains("WATCH"))
            .filter(
                line ->
                    line.contains("group=\"" + group + "\"")
                        && line.contains("resource=\"" + plural + "\""))
            .mapToInt(line -> Integer.parseInt(line.substring(line.lastIndexOf(' ') + 1)))
            .sum();
    return all - (group.equals("apiextensions.k8s.io") ? ownCrdWatches : 0);
  }

  public int openCrdWatches() {
    return openWatches("apiextensions.k8s.io", "customresourcedefinitions");
  }

  public int port() {
    return port;
  }

  /** A shared client with every right. Do not close it. */
  public KubernetesClient admin() {
    return admin;
  }

  /** The name of a user that has no rights, and that no other test has. */
  public String newUser() {
    checkState(users.get() < USERS);
    return "user" + users.incrementAndGet();
  }

  public ConfigBuilder config(String user) {
    return Clients.config("https://127.0.0.1:" + port).withOauthToken("token-of-" + user);
  }

  public KubernetesClient client(String user) {
    return Clients.of(config(user));
  }

  public Path kubeconfig(String user) throws IOException {
    return Files.writeString(
        state.resolve(user + ".kubeconfig"),
        """
        apiVersion: v1
        kind: Config
        current-context: test
        clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", insecure-skip-tls-verify: true}}]
        users: [{name: test, user: {token: token-of-%s}}]
        contexts: [{name: test, context: {cluster: test, user: test}}]
        """
            .formatted(port, user));
  }

  public void createNamespace(String name) {
    admin
        .resource(new NamespaceBuilder().withNewMetadata().withName(name).endMetadata().build())
        .serverSideApply();
  }

  /**
   * Sets a user's verbs on all of a group, in a namespace or (null) everywhere, and waits for it.
   */
  public void grant(String user, String namespace, String group, String... verbs) {
    String name = String.join("-", user, nullToEmpty(namespace), group, "grant");
    admin
        .resource(
            new ClusterRoleBuilder()
                .withNewMetadata()
                .withName(name)
                .endMetadata()
                .addNewRule()
                .withApiGroups(group)
                .withResources("*")
                .withVerbs(verbs)
                .endRule()
                .build())
        .serverSideApply();
    var subject =
        new io.fabric8.kubernetes.api.model.rbac.Subject(
            "rbac.authorization.k8s.io", "User", user, null);
    var role =
        new io.fabric8.kubernetes.api.model.rbac.RoleRef(
            "rbac.authorization.k8s.io", "ClusterRole", name);
    ObjectMeta metadata = new ObjectMetaBuilder().withName(name).withNamespace(namespace).build();
    HasMetadata binding =
        namespace == null
            ? new ClusterRoleBindingBuilder()
                .withMetadata(metadata)
                .withSubjects(subject)
                .withRoleRef(role)
                .build()
            : new RoleBindingBuilder()
                .withMetadata(metadata)
                .withSubjects(subject)
                .withRoleRef(role)
                .build();
    admin.resource(binding).serverSideApply();
    var review =
        new io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder()
            .withNewSpec()
            .withUser(user)
            .withNewResourceAttributes()
            .withNamespace(namespace)
            .withGroup(group)
            .withResource("any")
            .withVerb(verbs[verbs.length - 1])
            .endResourceAttributes()
            .endSpec()
            .build();
    Waits.until(
        () ->
            admin
                .authorization()
                .v1()
                .subjectAccessReview()
                .create(review)
                .getStatus()
                .getAllowed());
  }

  private void kill() {
    Stream.of(controllers, apiserver, etcd)
        .filter(Objects::nonNull)
        .forEach(process -> process.destroyForcibly().onExit().join());
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    if (!isNested(context)) {
      close();
    }
  }

  /** A nested test class shares the server of the class around it. */
  private static boolean isNested(ExtensionContext context) {
    return context.getParent().flatMap(ExtensionContext::getTestClass).isPresent();
  }

  @Override
  public void close() throws IOException {
    if (admin != null) {
      admin.close();
    }
    if (state != null) {
      kill();
      Runtime.getRuntime().removeShutdownHook(killer);
      MoreFiles.deleteRecursively(state, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }
}
