"""Start-up, services, the page queue, outages, unsaved drafts and the patches to Streamlit."""
