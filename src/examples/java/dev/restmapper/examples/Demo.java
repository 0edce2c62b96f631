package dev.restmapper.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.MappingChange;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;

/**
 * Run by {@code scripts/demo}: a tour on the mock, a check or an apply of files, or a look at a
 * cluster.
 */
public final class Demo {
  private static final String USAGE =
      """
      Usage:
        scripts/demo
            Takes a tour on the mock API server.
        scripts/demo --kubernetes-version VERSION FILE-OR-FOLDER...
            Checks manifests, with no cluster. The exit status is 0 if every object is served,
            1 if some are not, and 2 if a file could not be checked.
        scripts/demo [--kubeconfig FILE] --apply [--plan] [--set NAME] FILE-OR-FOLDER...
            Applies manifests as one set, and deletes what an earlier run applied to that set and
            they no longer have. The set is restmapper-demo unless you name one. --plan only shows
            what would happen. With no kubeconfig it runs on a new mock API server.
        scripts/demo --kubeconfig FILE [NAME...]
            Lists a cluster's resources, or resolves names such as po and deploy.apps.
        scripts/demo --kubeconfig FILE --overview [NAMESPACE...]
            Shows a cluster's objects and their owners, and then follows their changes.
      """;
  private static final String CRD =
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: widgets.example.com}
      spec:
        group: example.com
        scope: Namespaced
        names: {kind: Widget, plural: widgets, shortNames: [wd]}
        versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
      """;

  private Demo() {}

  public static void main(String[] args) throws InterruptedException {
    PrintStream out = new PrintStream(System.out, true, UTF_8);
    System.exit(run(List.of(args), out, new PrintStream(System.err, true, UTF_8)));
  }

  static int run(List<String> args, PrintStream out, PrintStream err) throws InterruptedException {
    if (args.isEmpty()) {
      tour(out);
      return 0;
    }
    if (args.contains("--help")) {
      err.print(USAGE);
      return 0;
    }
    if (args.size() > 2 && args.get(0).equals("--kubernetes-version")) {
      return ManifestCheck.run(args.get(1), args.subList(2, args.size()), out, err);
    }
    if (ApplyCommand.isAskedFor(args) && !args.contains("--kubeconfig")) {
      try (DiscoveryMockServer server = DiscoveryMockServer.started();
          KubernetesClient client = server.createClient()) {
        out.println("There is no --kubeconfig, so this runs on a new mock API server.");
        return ApplyCommand.run(client, args, out, err);
      }
    }
    if (args.size() < 2 || !args.get(0).equals("--kubeconfig")) {
      err.print(USAGE);
      return 2;
    }
    Config config;
    try {
      config = Kubeconfig.load(Path.of(args.get(1)));
    } catch (IOException e) {
      err.println("Cannot use " + args.get(1) + " as a kubeconfig: " + e.getMessage());
      return 2;
    }
    try (KubernetesClient client = new KubernetesClientBuilder().withConfig(config).build()) {
      List<String> rest = args.subList(2, args.size());
      if (ApplyCommand.isAskedFor(rest)) {
        return ApplyCommand.run(client, rest, out, err);
      }
      return look(client, rest, out, err) ? 0 : 1;
    } catch (KubernetesClientException | IllegalArgumentException e) {
      err.println(e.getMessage());
      return 1;
    }
  }

  private static boolean look(
      KubernetesClient client, List<String> args, PrintStream out, PrintStream err)
      throws InterruptedException {
    if (!args.isEmpty() && args.get(0).equals("--overview")) {
      List<String> ofContext = List.of(requireNonNullElse(client.getNamespace(), "default"));
      Overview.run(client, args.size() > 1 ? args.subList(1, args.size()) : ofContext, out);
      return true;
    }
    try (DynamicRestMapper mapper = DynamicRestMapper.create(client)) {
      return ResourceTable.print(mapper, args, out, err);
    }
  }

  private static void tour(PrintStream out) throws InterruptedException {
    try (DiscoveryMockServer server = DiscoveryMockServer.started();
        KubernetesClient client = server.createClient();
        DynamicRestMapper mapper = DynamicRestMapper.create(client)) {
      out.println("1. A mock API server is running. Look up a kind that it does not have:");
      try {
        mapper.mappingFor("example.com/v1", "Widget");
      } catch (NoMatchException e) {
        out.println("   " + e.getMessage());
      }

      out.println("2. Install its CRD, and ask the same mapper again:");
      client.resource(CRD).create();
      out.println("   " + mapper.mappingFor("example.com/v1", "Widget"));

      out.println("3. Ask for 1,000 kinds that do not exist:");
      int before = server.getDiscoveryRequestCount();
      long misses =
          IntStream.range(0, 1000)
              .filter(i -> mapper.find(new GroupKind("example.com", "Absent" + i)).isEmpty())
              .count();
      out.printf(
          Locale.ROOT,
          "   %,d misses cost %d requests%n",
          misses,
          server.getDiscoveryRequestCount() - before);

      out.println("4. Delete the CRD. A mapper with watchCrds() notices, with no lookup:");
      try (DynamicRestMapper watching = DynamicRestMapper.builder(client).watchCrds().build()) {
        BlockingQueue<MappingChange> changes = new LinkedBlockingQueue<>();
        watching.subscribe(changes::add);
        changes.take();
        client.resource(CRD).delete();
        out.println("   removed " + changes.take().removed());
      }
    }
  }
}
