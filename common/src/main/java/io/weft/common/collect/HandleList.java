package io.weft.common.collect;

import com.google.common.collect.AbstractIterator;
import java.util.AbstractCollection;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * A linked list whose elements are removed through the handle that came with them. A container is
 * in several lists, and a hash table for each would cost it several misses of the cache.
 */
public final class HandleList<E> extends AbstractCollection<E> {
  /** An element's place in the list. */
  public static final class Handle<E> {
    private final HandleList<E> list;
    private final E element;
    private @Nullable Handle<E> previous;
    private @Nullable Handle<E> next;
    private boolean isRemoved;

    private Handle(HandleList<E> list, E element) {
      this.list = list;
      this.element = element;
    }

    public E element() {
      return element;
    }

    /** Does nothing the second time. */
    public void remove() {
      if (!isRemoved) {
        isRemoved = true;
        list.link(previous, next);
        list.size--;
        // Or one that has grown old would keep its younger neighbours from being collected.
        previous = null;
        next = null;
      }
    }
  }

  private @Nullable Handle<E> first;
  private @Nullable Handle<E> last;
  private int size;

  public Handle<E> append(E element) {
    Handle<E> handle = new Handle<>(this, element);
    link(last, handle);
    last = handle;
    size++;
    return handle;
  }

  @Override
  public int size() {
    return size;
  }

  /** Oldest first. The list must not change meanwhile. */
  @Override
  public Iterator<E> iterator() {
    return new AbstractIterator<>() {
      private @Nullable Handle<E> upcoming = first;

      @Override
      protected @Nullable E computeNext() {
        Handle<E> current = upcoming;
        if (current == null) {
          return endOfData();
        }
        if (current.isRemoved) {
          throw new ConcurrentModificationException();
        }
        upcoming = current.next;
        return current.element;
      }
    };
  }

  private void link(@Nullable Handle<E> before, @Nullable Handle<E> after) {
    if (before == null) {
      first = after;
    } else {
      before.next = after;
    }
    if (after == null) {
      last = before;
    } else {
      after.previous = before;
    }
  }
}
