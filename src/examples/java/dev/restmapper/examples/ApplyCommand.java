package dev.restmapper.examples;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterators;
import dev.restmapper.apply.ApplyException;
import dev.restmapper.apply.ApplySet;
import dev.restmapper.client.MappedKubernetesClient;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Applies or plans files as one set, and shows its progress and then the result. */
final class ApplyCommand {
  private static final int DONE = 0;
  private static final int FAILED = 1;
  private static final int CANNOT_BEGIN = 2;

  private ApplyCommand() {}

  static boolean isAskedFor(List<String> args) {
    return args.contains("--apply");
  }

  /** Returns the exit status. */
  static int run(KubernetesClient client, List<String> args, PrintStream out, PrintStream err) {
    String name = "restmapper-demo";
    boolean plan = false;
    List<String> paths = new ArrayList<>();
    String namespace = requireNonNullElse(client.getNamespace(), "default");
    try {
      for (Iterator<String> rest = args.iterator(); rest.hasNext(); ) {
        String arg = rest.next();
        switch (arg) {
          case "--apply" -> {}
          case "--plan" -> plan = true;
          case "--set" -> {
            name = Iterators.getNext(rest, "-");
            checkArgument(!name.startsWith("-"), "--set needs a name");
          }
          default -> {
            checkArgument(!arg.startsWith("-"), "Unknown option %s; see --help", arg);
            paths.add(arg);
          }
        }
      }
      List<HasMetadata> items = read(MappedKubernetesClient.wrap(client), paths);
      ApplySet set =
          ApplySet.builder(client, namespace, name)
              .onProgress(item -> out.println("  " + item))
              .build();
      out.println((plan ? "Planning" : "Applying") + " the set " + namespace + "/" + name + ":");
      out.println("\n" + (plan ? set.plan(items) : set.apply(items)));
      return DONE;
    } catch (ApplyException e) {
      out.println("\n" + e.result());
      err.println(e.getMessage());
      return FAILED;
    } catch (KubernetesClientException | IllegalArgumentException e) {
      err.println(Table.oneLine(String.valueOf(e.getMessage())));
      return CANNOT_BEGIN;
    }
  }

  /** Going on without a file would prune its objects. */
  private static List<HasMetadata> read(MappedKubernetesClient client, List<String> paths) {
    List<HasMetadata> items = new ArrayList<>();
    for (String file : ManifestFiles.in(paths)) {
      try (InputStream in = new FileInputStream(file)) {
        items.addAll(client.load(in).items());
      } catch (IOException | RuntimeException e) {
        throw new IllegalArgumentException("Cannot read " + file + ": " + e.getMessage(), e);
      }
    }
    checkArgument(!items.isEmpty(), "--apply needs files that hold at least one object");
    return items;
  }
}
