package preview

// PageSize lets a test spread a few dossiers over many pages.
var PageSize = &pageSize
