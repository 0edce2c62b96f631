package dev.restmapper.internal.manifest;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * What a file says of an item. Its class may write something else: it drops empty lists, nulls and
 * the fields that it lacks, and adds its own defaults.
 *
 * <p>fabric8's classes have no room for this, so it is kept beside the item, by the item's identity
 * and for as long as the item lives. It thus follows an item from one list or client to another.
 */
public final class FileContent {
  private static final Cache<HasMetadata, FileContent> BY_ITEM =
      CacheBuilder.newBuilder().weakKeys().concurrencyLevel(1).build();

  /** Not the client's own, whose ObjectMapper may be configured in any way. */
  static final KubernetesSerialization JSON = new KubernetesSerialization();

  /** Most classes lose nothing of most items, and then nothing is kept. */
  private static final FileContent AS_IN_CLASS = new FileContent("", "");

  // Both are JSON, which takes a fraction of the memory of a tree.
  private final String inFile;
  private final String inClass;

  private FileContent(String inFile, String inClass) {
    this.inFile = inFile;
    this.inClass = inClass;
  }

  static void remember(HasMetadata item, Map<?, ?> inFile, Map<?, ?> inClass) {
    BY_ITEM.put(
        item,
        inFile.equals(inClass)
            ? AS_IN_CLASS
            : new FileContent(JSON.asJson(inFile), JSON.asJson(inClass)));
  }

  /** Returns empty if the item is from no file. */
  public static Optional<FileContent> of(HasMetadata item) {
    return Optional.ofNullable(BY_ITEM.getIfPresent(item));
  }

  /** Gives an item's content to a copy of it, which may have been changed, and returns the copy. */
  public static <T extends HasMetadata> T carry(HasMetadata item, T copy) {
    of(item).ifPresent(content -> BY_ITEM.put(copy, content));
    return copy;
  }

  /**
   * Returns what to send in place of the JSON that a class has written: the file's content, with
   * each change that the item has had since it was read. Another kind's JSON stays as it is.
   */
  public String restoreIn(String written) {
    if (inClass.isEmpty()) {
      return written;
    }
    Map<?, ?> before = JSON.unmarshal(inClass, Map.class);
    Map<?, ?> after = JSON.unmarshal(written, Map.class);
    return Objects.equals(before.get("kind"), after.get("kind"))
        ? JSON.asJson(Edits.replay(JSON.unmarshal(inFile, Map.class), before, after))
        : written;
  }
}
