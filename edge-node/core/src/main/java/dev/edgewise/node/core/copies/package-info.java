/**
 * Copies a home's jobs to its standby, and lets that take over when the home dies.
 *
 * <p>A home starts a job in its own slots only once the standby knows of it, which is how a
 * successor proves that a job has not started.
 *
 * <p>The home and the standby fix the voters of each term. They propose a verdict only when they
 * cannot reach each other: the home to go on alone, or the standby to take over. So there is no
 * lasting Raft group whose members must be changed, and a healthy site sends no Raft message.
 *
 * <p>A successor tells every node which owner epochs it now has. Workers journal that, report those
 * runs to the successor, and ignore what the former home says of them.
 */
@NullMarked
package dev.edgewise.node.core.copies;

import org.jspecify.annotations.NullMarked;
