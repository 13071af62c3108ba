// Who is signed in, and which of their projects they are working in.
import { createContext, useContext, useEffect } from "./preact.js";

export const Session = createContext();

/**
 * `{accounts, version, user, projects, project, chooseProject, reloadProjects}`, and `kinds`: the
 * `useApi` of the specs' schemas, which only forms wait for.
 */
export const useSession = () => useContext(Session);

/** Whether to offer changes in a project, by default the current one. The server decides. */
export function useMayEdit(projectId) {
  const { projects, project } = useSession();
  const role = projects.find(({ id }) => id === (projectId ?? project?.id))?.role;
  return role === "member" || role === "owner";
}

/** Work in the project of a job or a dataset that a link has led to. */
export function useProjectOf(thing) {
  const { project, chooseProject } = useSession();
  useEffect(() => {
    if (thing && thing.project !== project?.id) chooseProject(thing.project);
  }, [thing?.project]);
}
