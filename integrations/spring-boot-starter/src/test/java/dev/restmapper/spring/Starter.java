package dev.restmapper.spring;

import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.util.ClassUtils;

/** What an application gets by depending on the starter. */
final class Starter {
  private Starter() {}

  static AutoConfigurations autoConfigurations() {
    Stream<String> listed =
        ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream();
    return AutoConfigurations.of(
        listed
            .filter(name -> name.startsWith("dev.restmapper."))
            .map(name -> ClassUtils.resolveClassName(name, null))
            .toArray(Class<?>[]::new));
  }
}
