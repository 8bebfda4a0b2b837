% One round of the Q-bisimulation game: the moves, and when they win.
%
% Input
%   side(W,V,R)       the attacker may pick the pebble W, the other being V, and the relation R
%   succ(W,R,J,U)     U is the J-th successor of the pebble W in R; no U is used twice
%   degree(W,R,N)     there are N of them
%   width(Q,M)        the quantifier Q takes M sets
%   accepts(Q,W,R,S)  Q holds at W in R of the Venn diagram S, a tuple of cell sizes
%   empty(M,S)        S is the diagram of width M with no worlds
%   add(S,C,T)        one more world in the cell C turns the diagram S into T
%   wins(U,U')        with one round fewer, the attacker wins from U and U'
%   wins_swapped(U,U')  the same player wins from there if the roles swap
%   twin(U,U')        U' is next after U, and no position tells them apart
%   peer(U,U')        U and U' each come first among their twins at one pebble, and the round
%                     stays the same if the twins of U, at both pebbles, trade places with the other's
%   rule(Name)        a rule that is in force
%   given(Set,U,C)    a move already made has put U in the cell C of Set, x or p
%
% At width M, each of X, P and X' is M sets. A world's cell says which of them it is in: bit I-1
% stands for the I-th. So at width 1, the cell 1 is the set and the cell 0 is the rest.
#defined side/3. #defined succ/4. #defined degree/3. #defined width/2. #defined accepts/4.
#defined empty/2. #defined add/3. #defined wins/2. #defined wins_swapped/2. #defined twin/2.
#defined peer/2. #defined rule/1. #defined given/3.

% Step 1. The attacker picks a pebble, a relation, a quantifier, and X within N(w).
1 { attack(W,V,R) : side(W,V,R) } 1.
1 { quantifier(Q) : width(Q,_) } 1.
near(J,U) :- attack(W,_,R), succ(W,R,J,U).                                         % N(w)
far(J,U)  :- attack(_,V,R), succ(V,R,J,U).                                         % N(v)
arity(M)  :- quantifier(Q), width(Q,M).
cell(M,0..2**M-1) :- width(_,M).
1 { put(x,U,C) : cell(M,C) } 1 :- near(_,U), arity(M).

% Step 2, spill. The attacker picks P within N(v).
1 { put(p,U,C) : cell(M,C) } 1 :- far(_,U), arity(M), rule(spill).
put(p,U,0) :- far(_,U), not rule(spill).
:- given(Set,U,C), not put(Set,U,C).

% Step 3, the defender's choice of put(reply,U,C), is in attack.lp and reply.lp.

% Define. U is in, or out of, the I-th set of X, P or the reply X'.
in(Set,I,U)  :- put(Set,U,C), arity(M), I = 1..M, (C / 2**(I-1)) \ 2 = 1.
out(Set,I,U) :- put(Set,U,C), arity(M), I = 1..M, (C / 2**(I-1)) \ 2 = 0.

% Define. count(Set,J,S): the first J successors make the diagram S. One world is counted at a time,
% so that the ground program is polynomial in the out-degree, and no negation touches the reply.
count(x,0,S)     :- arity(M), empty(M,S).
count(reply,0,S) :- arity(M), empty(M,S).
count(x,J,T)     :- count(x,J-1,S), near(J,U), put(x,U,C), add(S,C,T).
count(reply,J,T) :- count(reply,J-1,S), far(J,U), put(reply,U,C), add(S,C,T).

% Test. (N(w), X) is in Q.
:- attack(W,_,R), degree(W,R,N), count(x,N,S), quantifier(Q), not accepts(Q,W,R,S).

% Define. contested: the defender wins by ending the round early.
contested :- rule(contest_x), in(x,I,U), out(x,I,U'), not wins(U,U').
contested :- rule(contest_p), in(p,_,U), near(_,U'), not wins(U,U').

% Define. beaten: the reply is illegal, since it leaves out part of P or is not in Q, ...
beaten :- in(p,I,U), out(reply,I,U).
beaten :- attack(_,V,R), degree(V,R,N), count(reply,N,S), quantifier(Q), not accepts(Q,V,R,S).

% ... or the attacker wins by one of the moves of step 4.
beaten :- rule(contest_reply), in(reply,I,U), out(reply,I,U'), wins_swapped(U,U').
beaten :- rule(too_few), out(reply,I,U), in(x,I,U'), wins_swapped(U,U').
beaten :- rule(too_many), in(reply,I,U), not answered(I,U).
answered(I,U) :- far(_,U), in((x;p),I,U'), not wins(U,U').

% Display
#show attack/3. #show quantifier/1.
