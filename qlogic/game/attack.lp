% Is there an attack that beats every reply? Goes with round.lp.
%
% This is saturation. The disjunction guesses a reply. A beaten reply derives every put(reply,_,_),
% and that saturated set is an answer set only if it is minimal: only if no reply is unbeaten.

% Test. No contest pays.
:- contested.

% Step 3, for all X'.
put(reply,U,C) : cell(M,C) :- far(_,U), arity(M).
put(reply,U,C) :- beaten, far(_,U), arity(M), cell(M,C).
:- not beaten.

% Twins are interchangeable, so it is enough to try them in the order of their cells.
:- twin(U,U'), put(Set,U,C), put(Set,U',C'), C > C', Set != reply, not given(Set,U,C).
% So are whole sets of twins that are peers.
:- peer(U,U'), put(x,U,C), put(x,U',C'), C > C', not given(x,U,C).

% Display. The worlds of X and P, with their cells.
#show x(U,C) : put(x,U,C), C > 0.
#show p(U,C) : put(p,U,C), C > 0.
