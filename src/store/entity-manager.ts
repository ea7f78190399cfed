import { EntityManager } from "@mikro-orm/postgresql";

interface PrivateUnitOfWork {
  doCommit(): Promise<void>;
  postCommitCleanup(): void;
}

/**
 * MikroORM's EntityManager without its AsyncLocalStorage, which serves only entity hooks and managers that are not passed
 * along. Before Node 24, one use of it hooks every promise of the process for good: a single Lease then took a quarter
 * more CPU. No option turns it off, so this calls two private methods, and MikroORM's version is pinned.
 */
export class HooklessEntityManager extends EntityManager {
  #flushed: Promise<unknown> = Promise.resolve();

  override flush(): Promise<void> {
    const unit = this.getUnitOfWork() as unknown as PrivateUnitOfWork;
    const flushing = this.#flushed.then(() => unit.doCommit().finally(() => unit.postCommitCleanup()));
    this.#flushed = flushing.catch(() => undefined);
    return flushing;
  }

  override transactional<Result>(work: (em: this) => Result | Promise<Result>): Promise<Result> {
    const em = this.fork();
    return em.getConnection().transactional(async (transaction) => {
      em.setTransactionContext(transaction);
      const result = await work(em);
      await em.flush();
      return result;
    });
  }
}
