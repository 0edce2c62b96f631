package dev.restmapper.examples;

import java.io.File;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the files that a command line names. */
final class ManifestFiles {
  private static final Pattern MANIFEST = Pattern.compile("(?is).*\\.(yaml|yml|json)");

  private ManifestFiles() {}

  /** A folder stands for the YAML and JSON files in it and below it, apart from hidden ones. */
  static List<String> in(List<String> paths) {
    return paths.stream().map(File::new).flatMap(ManifestFiles::in).map(File::getPath).toList();
  }

  private static Stream<File> in(File path) {
    File[] children =
        path.listFiles(
            file ->
                !file.isHidden()
                    && (file.isDirectory() || MANIFEST.matcher(file.getName()).matches()));
    return children == null
        ? Stream.of(path)
        : Stream.of(children).sorted().flatMap(ManifestFiles::in);
  }
}
