package dev.restmapper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The README and docs/ have Java that compiles and links that lead somewhere. */
class DocsTest {
  private static final Pattern JAVA = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
  private static final Pattern LINK = Pattern.compile("]\\((?!http)([^)#]*)(?:#([^)]*))?\\)");

  private static final String FRAME =
      """
      import static org.junit.jupiter.api.Assertions.*;
      import dev.restmapper.*; import dev.restmapper.apply.*; import dev.restmapper.cache.*; import dev.restmapper.client.*;
      import dev.restmapper.examples.*; import dev.restmapper.josdk.*; import dev.restmapper.mapping.*;
      import dev.restmapper.micrometer.*; import dev.restmapper.testing.*;
      import io.fabric8.kubernetes.api.model.GenericKubernetesResource; import io.fabric8.kubernetes.api.model.Pod;
      import io.fabric8.kubernetes.api.model.ConfigMapBuilder; import io.fabric8.kubernetes.api.model.LabelSelectorBuilder;
      import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
      import io.fabric8.kubernetes.client.*; import io.fabric8.kubernetes.client.informers.*;
      import io.javaoperatorsdk.operator.Operator; import io.javaoperatorsdk.operator.api.reconciler.*;
      import io.javaoperatorsdk.operator.processing.event.source.EventSource;
      import io.javaoperatorsdk.operator.api.reconciler.dependent.Dependent;
      import io.javaoperatorsdk.operator.processing.dependent.kubernetes.GenericKubernetesDependentResource;
      import io.fabric8.kubernetes.api.model.HasMetadata;
      import java.io.*; import java.time.*; import java.util.*;
      import org.junit.jupiter.api.Test; import org.junit.jupiter.api.extension.ExtendWith;
      class Snippet {
        Reconciler<MonitoredService> reconciler;
        KubernetesClient client; DynamicRestMapper mapper; List<CustomResourceDefinition> crds;
        ResourceEventHandler<GenericKubernetesResource> handler;
        io.micrometer.core.instrument.MeterRegistry registry;
      """;

  private static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Path.of("docs"))) {
      return Stream.concat(
              Stream.of(Path.of("README.md")), docs.filter(page -> page.toString().endsWith(".md")))
          .toList();
    }
  }

  @Test
  void everySnippetCompiles(@TempDir Path folder) throws IOException {
    StringBuilder source = new StringBuilder(FRAME);
    int count = 0;
    for (Path page : pages()) {
      for (var block : JAVA.matcher(Files.readString(page)).results().toList()) {
        source
            .append("void snippet")
            .append(count++)
            .append("() throws Exception {\n")
            .append(block.group(1))
            .append("}\n");
      }
    }
    Path file = Files.writeString(folder.resolve("Snippet.java"), source.append("}"));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                errors,
                errors,
                "-proc:none",
                "-cp",
                System.getProperty("java.class.path"),
                file.toString());
    assertThat(status).as(errors.toString(UTF_8)).isZero();
    assertThat(count).isGreaterThan(8);
  }

  @Test
  void everyLinkLeadsSomewhere() throws IOException {
    for (Path page : pages()) {
      for (var link : LINK.matcher(Files.readString(page)).results().toList()) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        assertThat(target).as("a link in %s", page).exists();
        if (link.group(2) != null) {
          assertThat(Files.readString(target))
              .containsIgnoringCase("# " + link.group(2).replace('-', ' ') + "\n");
        }
      }
    }
  }

  @Test
  void everyPromiseNamesTestsThatExist() throws Exception {
    List<String> promises =
        Files.readAllLines(Path.of("docs/promises.md")).stream()
            .filter(line -> line.matches("\\| \\d+ \\|.*"))
            .toList();
    assertThat(promises).hasSize(12);
    for (String promise : promises) {
      var tests =
          Pattern.compile("`(\\w+(?:Test|IT))\\.(\\w+)`").matcher(promise).results().toList();
      assertThat(tests).as(promise).isNotEmpty();
      for (var test : tests) {
        try (Stream<Path> sources = Files.walk(Path.of("src/test/java"))) {
          Path source =
              sources
                  .filter(file -> file.endsWith(test.group(1) + ".java"))
                  .findAny()
                  .orElseThrow();
          assertThat(source).content().contains("void " + test.group(2) + "(");
        }
      }
    }
  }
}
