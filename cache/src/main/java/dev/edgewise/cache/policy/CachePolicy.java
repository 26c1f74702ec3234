package dev.edgewise.cache.policy;

/**
 * Decides each request of a {@link Group}, whose caches start empty.
 *
 * <ol>
 *   <li>It belongs to one thread, and sees a request only when it is made.
 *   <li>It assumes that every decision is carried out.
 *   <li>A request takes constant time on average, and memory is bounded by the number of slots.
 * </ol>
 *
 * @param <K> a file's key, compared by {@code equals}. Keys with one hash code share their request
 *     counts, so it should be well spread
 */
public interface CachePolicy<K> {
  Decision<K> request(int cache, K key);
}
