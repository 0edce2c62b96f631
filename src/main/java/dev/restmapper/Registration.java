package dev.restmapper;

/** A subscription that can be ended. */
public interface Registration extends AutoCloseable {
  /** Ends the subscription. A call that is under way may finish; none starts afterwards. */
  @Override
  void close();
}
